import fc from 'fast-check';
import { cleanUp } from './basics.js';

fc.configureGlobal({ seed: 20_261_225, numRuns: 300 });
afterAll(cleanUp);
