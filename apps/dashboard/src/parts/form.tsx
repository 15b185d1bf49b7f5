import { Button, Group, Stack } from '@mantine/core';
import type { UseFormReturnType } from '@mantine/form';
import { type ReactNode, useState } from 'react';
import { ApiError } from '../api/client';
import { explainError } from '../api/explain';
import { t } from '../language';
import { Notice } from './tone';

interface FormProps<Values> {
  form: UseFormReturnType<Values>;
  submit: string;
  /** The name of the button that was pressed tells one submit button from another. */
  onSubmit: (values: Values, button: string) => Promise<unknown>;
  /** More buttons, left of the main one. */
  actions?: ReactNode;
  children: ReactNode;
}

/** When saving fails, what was typed stays, and the error shows at its field or else above the buttons. */
export function Form<Values extends object>({
  form,
  submit,
  onSubmit,
  actions,
  children,
}: FormProps<Values>): ReactNode {
  const [error, setError] = useState<unknown>();

  async function save(values: Values, button: string): Promise<void> {
    setError(undefined);
    try {
      await onSubmit(values, button);
    } catch (failure) {
      const field =
        failure instanceof ApiError
          ? failure.problem.field?.split('.').find((part) => part in values)
          : undefined;
      if (!field) return setError(failure);
      form.setFieldError(field, explainError(failure));
      form.getInputNode(field)?.focus();
    }
  }

  return (
    <form
      noValidate
      onSubmit={form.onSubmit((values, event) =>
        save(values, (event?.nativeEvent as SubmitEvent | undefined)?.submitter?.getAttribute('name') ?? ''),
      )}
    >
      <Stack>
        {children}
        {error !== undefined && <Notice tone="bad">{explainError(error)}</Notice>}
        {/* First in the document, so that Enter presses the main button. */}
        <Group style={{ flexDirection: 'row-reverse' }} gap="sm">
          <Button type="submit" loading={form.submitting}>
            {submit}
          </Button>
          {actions}
        </Group>
      </Stack>
    </form>
  );
}

export const required = (value: string | null): string | null =>
  value?.trim() ? null : t('This is needed.', '此项必填。');

export const longEnough = (password: string): string | null =>
  password.length >= 8 ? null : t('A password has at least 8 characters.', '密码至少需要 8 个字符。');
