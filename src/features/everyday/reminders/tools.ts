import { z } from 'zod';
import { parseJson } from '../../../contracts/json.js';
import { phrase, type Translate } from '../../../contracts/language.js';
import { RUN_LATER } from '../../../contracts/routine.js';
import { invalidInput } from '../../../platform/errors/problem.js';
import { limits } from '../../../platform/settings/limits.js';
import { textSchema } from '../../channels/text-schema.js';
import { type EverydayCall, everydayTool, ONLY_READS } from '../everyday-tool.js';
import type { SpokenReminders } from './spoken-reminders.js';

const reminders = async ({ inject }: EverydayCall): Promise<SpokenReminders> =>
  inject((await import('./spoken-reminders.js')).SpokenReminders);

const CHANGES = { readOnlyHint: false, destructiveHint: false, openWorldHint: false };

/** Small models write a number or an object as a text, and fill what they do not need with nothing. */
function asMeant(given: unknown): unknown {
  if (typeof given !== 'string') return given ?? undefined;
  return given.trim() ? (parseJson(given) ?? given) : undefined;
}

const lenient = <Schema extends z.ZodType>(schema: Schema): z.ZodType<z.output<Schema> | undefined> =>
  z.preprocess(asMeant, schema.optional()).optional();

const word = z.string().trim().max(100).nullish();
const timing = { at: word, inMinutes: lenient(z.number()), repeat: word };

const timingHints = (t: Translate): Record<keyof typeof timing, string> => ({
  at: t('Local time: 19:30, tomorrow 07:00, friday 08:00 or YYYY-MM-DDTHH:MM.'),
  inMinutes: t('From now, in place of "at".'),
  repeat: t(
    'Only if it repeats: daily, weekdays, mon,thu, monthly 1, lunar monthly 1,15, yearly, lunar yearly or every 2 hours.',
  ),
});

/** @throws Problem */
export function assertMayBeStored(args: object): void {
  if (Buffer.byteLength(JSON.stringify(args)) <= limits.laterArgumentBytes) return;
  const most = `${limits.laterArgumentBytes / 1024} KiB`;
  throw invalidInput(phrase('The arguments of a call for later can take at most {most}.', { most }));
}

export const reminderTools = [
  everydayTool('set_reminder', {
    parameters: { text: textSchema(limits.reminderCharacters), ...timing },
    annotations: CHANGES,
    describe: (t) => [
      t('Sets a reminder, an alarm or a timer. Tell the user what it replies.'),
      { text: t('What to remind of.'), ...timingHints(t) },
    ],
    run: async ({ text, ...when }, call) => (await reminders(call)).set(call, text, when),
  }),
  everydayTool('list_reminders', {
    parameters: {},
    annotations: ONLY_READS,
    describe: (t) => [t('Lists the reminders and the calls for later.'), {}],
    run: async (_, call) => (await reminders(call)).list(call),
  }),
  everydayTool('cancel_reminder', {
    parameters: { id: z.union([z.string().max(100), z.int()]) },
    annotations: { ...CHANGES, destructiveHint: true },
    describe: (t) => [t('Cancels one. List them first.'), { id: t('Its number.') }],
    run: async ({ id }, call) => (await reminders(call)).cancel(call, `${id}`),
  }),
  everydayTool(RUN_LATER, {
    parameters: { name: z.string().trim(), arguments: lenient(z.record(z.string(), z.unknown())), ...timing },
    annotations: { readOnlyHint: false },
    describe: (t) => [
      t('Runs another tool later, as to turn a fan off in 20 minutes.'),
      {
        name: t("That tool's name."),
        arguments: t("The tool's arguments."),
        ...timingHints(t),
        repeat: t('As for a reminder, such as daily.'),
      },
    ],
    async run({ name, arguments: args = {}, ...when }, call) {
      if (!call.runLater)
        throw invalidInput(phrase('This tool works for a node. Bind the service, and try it there.'));
      assertMayBeStored(args);
      call.runLater({ name, arguments: args, ...(await (await import('./timing.js')).whenOf(when, call)) });
      // The engine gives the reply, when it has checked that call.
      return '';
    },
  }),
];
