import fc from 'fast-check';
import { beginTest, cleanUp, endTest } from './basics.js';

fc.configureGlobal({ seed: 20_261_225, numRuns: 100 });
beforeEach(beginTest);
afterEach(endTest);
afterAll(cleanUp);
