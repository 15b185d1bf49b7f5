import fc from 'fast-check';
import { LANGUAGES, loadLanguage } from '../../src/contracts/language.js';
import { beginTest, cleanUp, endTest } from './basics.js';

await Promise.all(LANGUAGES.map(loadLanguage));
fc.configureGlobal({ seed: 20_261_225, numRuns: 100 });
beforeEach(beginTest);
afterEach(endTest);
afterAll(cleanUp);
