import type { Translate } from '../../contracts/language.js';
import { ofBindings, ofSelects } from './binding-rules.js';
import { ofBudget } from './budget-rules.js';
import { ofAddress, ofConnection, ofTraffic } from './endpoint-rules.js';
import type { Evidence } from './evidence.js';
import type { Finding } from './findings.js';
import { ofOwner } from './owner-rules.js';
import { ofReservedNames, ofServices, ofTools } from './tool-rules.js';

const SEVERITIES = ['error', 'warning', 'info'];

/** Says what keeps a node from working, worst first and facts before guesses. It reads what was stored, and contacts nothing. */
export const diagnose = (evidence: Evidence, t: Translate): Finding[] =>
  [
    ofOwner,
    ofAddress,
    ofConnection,
    ofServices,
    ofBindings,
    ofSelects,
    ofReservedNames,
    ofBudget,
    ofTools,
    ofTraffic,
  ]
    .flatMap((rules) => [...rules(evidence, t)])
    .toSorted((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));
