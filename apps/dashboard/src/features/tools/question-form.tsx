import { Text } from '@mantine/core';
import type { ReactNode } from 'react';
import type { AskedQuestion } from '../../../../../src/contracts/question';
import { t } from '../../language';
import { ActionButton } from '../../parts/actions';
import { fieldsOf } from '../../parts/argument-field';
import { ArgumentsForm } from '../../parts/arguments-form';

export type QuestionReply = { answer: Record<string, unknown> } | { decline: true };

interface Props {
  question: AskedQuestion;
  onReply: (reply: QuestionReply) => Promise<void>;
}

/** What a service asks during a call, with its defaults filled in. */
export function QuestionForm({ question: { message, schema }, onReply }: Props): ReactNode {
  const defaults = fieldsOf(schema).flatMap(({ name, property }) =>
    property.default === undefined ? [] : [[name, property.default] as const],
  );
  return (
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
  );
}
