import { credentialsInArgs } from '../../../../platform/secrets/masking.js';
import { type Answer, replaceBlanks } from '../../blank.js';
import type { Driver } from '../../driver.js';
import { inheritedBy } from './inherited.js';
import type { ProgramConfig } from './launch.js';

export const blanks: Driver<ProgramConfig>['blanks'] = {
  // A program's own variables, and a shell's, are filled into its arguments when it starts.
  isKept: ({ inheritsEnv, env }, { path: [field], text, variable }) =>
    field === 'envFile' ||
    (field === 'args' &&
      !variable &&
      text.startsWith('${') &&
      text.slice(2, -1) in { ...inheritedBy({ inheritsEnv }), ...env }),

  // Arguments are shown, so a secret that masking would not recognise there goes through a variable.
  fill(config, answers) {
    const secrets: Record<string, string> = {};
    const safe = answers.map((answer) => {
      if (!answer.isSecret || !wouldShow(answer)) return answer;
      const name = `ARGUMENT_${answer.path[1]}_${answer.start}_SECRET`;
      secrets[name] = answer.value;
      return { ...answer, value: `\${${name}}` };
    });
    const filled = replaceBlanks(config, safe);
    return { ...filled, env: { ...filled.env, ...secrets } };
  },
};

const wouldShow = ({ path, start, lead, value }: Answer): boolean =>
  path[0] === 'args' && !credentialsInArgs(start ? [lead + value] : [lead.trim(), value]).includes(value);
