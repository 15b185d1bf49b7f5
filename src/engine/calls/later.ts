// A call for later is checked against the rules when it is set, and is then stored in place of being run.
import { z } from 'zod';
import type { JsonObject } from '../../contracts/json.js';
import type { Translate } from '../../contracts/language.js';
import { describeRepeat, type When } from '../../contracts/schedule.js';
import { sayTime } from '../../platform/calendar.js';
import { clip } from '../../platform/text.js';

const REPORT_CHARACTERS = 4000;

export const scheduleSchema = z
  .object({
    repeat: z.string().describe('Such as `daily`, `mon,thu`, `lunar monthly 1,15` or `every 2 hours`.'),
    start: z.string().describe("The first day, and the time of day, on the zone's wall clock."),
    timeZone: z.string(),
  })
  .meta({ id: 'Schedule' });

export interface Later extends When {
  /** The call that asked for it. The log shows that one, and a repeat of it is the same request. */
  via: { name: string; arguments: JsonObject };
}

export const sayWhen = ({ dueAt, schedule }: When, timeZone: string, t: Translate): string =>
  t.sentences(
    t('It is set for {time}.', { time: sayTime(Date.parse(dueAt), timeZone, t) }),
    schedule && describeRepeat(schedule.repeat, t),
  );

/** The wording of a message that holds the reply of a routine for which nobody waits. */
export function reportOf(reply: string): { text: string; line: string } {
  const text = clip(reply, REPORT_CHARACTERS);
  return { text, line: text };
}
