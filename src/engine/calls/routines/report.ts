// Says what became of each step of a routine.
import type { Translate } from '../../../contracts/language.js';

export interface StepReport {
  number: number;
  tool: string;
  end: 'ran' | 'failed' | 'left out' | 'later' | 'held';
  /** Its result, if that is told, or else why it failed or was left out. */
  text?: string;
}

/** The first sentences name all that went wrong, since long results may push the later lines into the next part. */
export function sayRun(name: string, reports: StepReport[], t: Translate): string {
  const toolsThat = (end: StepReport['end']): string =>
    reports.flatMap((each) => (each.end === end ? each.tool : [])).join(', ');
  const [failed, leftOut] = [toolsThat('failed'), toolsThat('left out')];
  const count = reports.filter(({ end }) => end === 'ran').length;
  const headline = t.sentences(
    t('{name}: {count} of {total, plural, one {# step} other {# steps}} ran.', {
      name,
      count,
      total: reports.length,
    }),
    failed && t('Failed: {tools}.', { tools: failed }),
    leftOut && t('Left out: {tools}.', { tools: leftOut }),
  );
  return [headline, ...reports.map((report) => `${report.number}. ${sayStep(report, t)}`)].join('\n');
}

function sayStep({ tool, end, text }: StepReport, t: Translate): string {
  switch (end) {
    case 'ran':
      return text ? t('{tool} ran: {text}', { tool, text }) : t('{tool} ran.', { tool });
    case 'failed':
      return t('{tool} failed: {text}', { tool, text: text ?? '' });
    case 'left out':
      return t.sentences(t('{tool} was left out.', { tool }), text);
    case 'later':
      return t('{tool} will run later.', { tool });
    case 'held':
      return t('{tool} has not run yet.', { tool });
  }
}
