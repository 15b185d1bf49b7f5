import { Text } from '@mantine/core';
import type { ReactNode } from 'react';
import type { AskedQuestion } from '../../../../../src/contracts/question';
import { t } from '../../language';
import { ActionButton } from '../../parts/actions';
import { fieldsOf } from '../../parts/argument-field';
import { ArgumentsForm } from '../../parts/arguments-form';
import { Json } from '../../parts/json';
import { Details } from '../../parts/text';
import { Notice } from '../../parts/tone';

export type QuestionReply = { answer: Record<string, unknown> } | { decline: true };

interface Props {
  question: AskedQuestion;
  /** The reply that holds the question. After an invalid answer, its first line says what was wrong. */
  text: string;
  isAskedAgain: boolean;
  onReply: (reply: QuestionReply) => Promise<void>;
}

/** What a service asks during a call, with its defaults filled in. */
export function QuestionForm({
  question: { message, schema },
  text,
  isAskedAgain,
  onReply,
}: Props): ReactNode {
  const fields = fieldsOf(schema);
  const defaults = fields.flatMap(({ name, property }) =>
    property.default === undefined ? [] : [[name, property.default] as const],
  );
  return (
    <>
      <ArgumentsForm
        isPlain
        schema={schema}
        initial={Object.fromEntries(defaults)}
        submit={t('question::Answer')}
        onSubmit={(answer) => onReply({ answer })}
        actions={
          <ActionButton variant="default" action={() => onReply({ decline: true })}>
            {t('Decline')}
          </ActionButton>
        }
      >
        <Text fw={600} style={{ whiteSpace: 'pre-line' }}>
          {message}
        </Text>
      </ArgumentsForm>
      {isAskedAgain && <Notice tone="bad">{text.split('\n', 1)}</Notice>}
      <Details
        summary={t('The reply that the model would get')}
        c="dimmed"
        mb="xs"
        open={fields.length === 0}
      >
        <Json value={text} />
      </Details>
    </>
  );
}
