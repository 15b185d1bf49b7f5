import { Group } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import type { Schemas } from '../../api/client';
import { heldIn, questionIn } from '../../api/held';
import type { Origin } from '../../api/node-queries';
import type { AppOrigin } from '../../app-host/app-props';
import { AppView } from '../../app-host/app-view';
import { t } from '../../language';
import { ActionButton } from '../../parts/actions';
import { SmallButton } from '../../parts/buttons';
import { CallResult } from '../../parts/call-result';
import { Json } from '../../parts/json';
import { ActingRule } from '../../parts/rule-sentences';
import { StepList } from '../../parts/step-list';
import { Hint, Titled } from '../../parts/text';
import { Chip, type Tone } from '../../parts/tone';
import { QuestionForm } from './question-form';
import { shortenAnswer } from './select-editor';
import type { Outcome, Trial } from './use-trial';

interface ResultProps extends Outcome {
  nodeId: string;
  app?: AppOrigin;
  /** Set where fields can be selected from the result. */
  origin?: Origin;
  onGoOn: Trial['goOn'];
}

function stateOf(result: Schemas['CallResult']): [Tone, string] {
  if (heldIn(result)) return ['warn', t('Held by a rule')];
  if (questionIn(result)) return ['warn', t('The service asks')];
  if (result.isError) return ['bad', t('Failed')];
  // A reply for an endpoint has no field for a ticket, so look for one at the end of its text.
  const hasTicket = /_call .{1,40} ticket \w+$/.test(String(result.content.at(-1)?.text));
  return hasTicket ? ['off', t('Got a ticket')] : ['good', t('Succeeded')];
}

/** Each outcome starts afresh, except that a question which is asked again keeps what was typed. */
export const Result = (props: ResultProps): ReactNode => (
  <OneResult key={JSON.stringify(questionIn(props.result) ?? props.at)} {...props} />
);

function OneResult({
  tool,
  args,
  result,
  ms,
  isAskedAgain,
  nodeId,
  app,
  origin,
  onGoOn,
}: ResultProps): ReactNode {
  const [context, setContext] = useState<string>();
  const [tone, label] = stateOf(result);
  const [held, question] = [heldIn(result), questionIn(result)];
  return (
    <>
      <Group gap="xs" role="status">
        <Chip tone={tone}>{label}</Chip>
        <Hint>
          {tool} · {ms} ms
        </Hint>
        {origin && !result.isError && (
          <SmallButton ml="auto" onClick={() => shortenAnswer(nodeId, origin, result)}>
            {t('Shorten the answer')}
          </SmallButton>
        )}
      </Group>
      {app && !held && !question && (
        <AppView nodeId={nodeId} app={app} input={args} result={result} onContext={setContext} />
      )}
      {context && (
        <Titled title={t('The App would tell the model')}>
          <Json value={context} />
        </Titled>
      )}
      {question ? (
        <QuestionForm
          {...{ question, isAskedAgain }}
          text={String(result.content[0]?.text)}
          onReply={onGoOn}
        />
      ) : (
        <CallResult result={result} />
      )}
      {held && (
        <ActionButton variant="default" w="fit-content" action={() => onGoOn()}>
          {held.verdict === 'confirm' ? t('Confirm it') : t('See how it ends')}
        </ActionButton>
      )}
    </>
  );
}

function VerdictChip({ verdict }: Pick<Schemas['Ruling'], 'verdict'>): ReactNode {
  const verdicts: Record<typeof verdict, [Tone, string]> = {
    allow: ['good', t('It would run')],
    confirm: ['warn', t('The user would be asked first')],
    approve: ['warn', t('It would wait for approval')],
    refuse: ['bad', t('It would be refused')],
  };
  return <Chip tone={verdicts[verdict][0]}>{verdicts[verdict][1]}</Chip>;
}

export function Ruling({ ruling }: { ruling: Schemas['Ruling'] }): ReactNode {
  const steps = (ruling.steps ?? []).map((step) => ({
    ...step,
    summary: step.reason,
    // Nobody knows yet whether a step with unknown arguments would run.
    chip: (step.isKnown || step.verdict !== 'allow') && <VerdictChip verdict={step.verdict} />,
  }));
  return (
    <>
      <Group gap="xs" role="status">
        <VerdictChip verdict={ruling.verdict} />
        <Hint>{t('Nothing was run.')}</Hint>
      </Group>
      {ruling.reason && <Json value={ruling.reason} />}
      <ActingRule rule={ruling.rule} />
      <StepList steps={steps} />
      {ruling.arguments && steps.length === 0 && (
        <Titled title={t('The arguments, with what is filled in')}>
          <Json value={ruling.arguments} />
        </Titled>
      )}
    </>
  );
}
