import { Button, Group, Stack } from '@mantine/core';
import type { FormErrors, UseFormReturnType } from '@mantine/form';
import { type KeyboardEvent, type ReactNode, type SubmitEvent, useRef, useState } from 'react';
import { ApiError } from '../api/client';
import { explainError } from '../api/explain';
import { t } from '../language';
import { busy } from './actions';
import { Chip, Notice } from './tone';

interface FormProps<Values> {
  form: UseFormReturnType<Values>;
  /** The words on the main button. By default, it says Save. */
  submit?: string;
  /** The name of the button that was pressed tells one submit button from another. */
  onSubmit: (values: Values, button: string) => Promise<unknown>;
  /** More buttons, left of the main one. */
  actions?: ReactNode;
  isUnsaved?: boolean;
  /** Keeps the buttons in view under a long list. */
  isSticky?: boolean;
  children: ReactNode;
}

/** Sends one request at a time. If it fails, what was typed stays, and the error shows at its field or above the buttons. */
export function Form<Values extends object>({
  form,
  submit = t('Save'),
  onSubmit,
  actions,
  isUnsaved,
  isSticky,
  children,
}: FormProps<Values>): ReactNode {
  const element = useRef<HTMLFormElement>(null);
  const [error, setError] = useState<string>();

  const inputOf = (field: unknown): HTMLInputElement | null | undefined =>
    element.current?.querySelector(`[data-path="${CSS.escape(String(field))}"]`);

  /** Returns false for a field that is not on screen. */
  function reveal(field: string): boolean {
    const input = inputOf(field);
    input?.closest('details')?.setAttribute('open', '');
    input?.focus();
    return Boolean(input);
  }

  function showFailure(failure: unknown, values: Values): void {
    const problem = failure instanceof ApiError ? failure.problem : undefined;
    const field = problem?.field?.split('.').find((part) => part in values && reveal(part));
    if (field) return form.setFieldError(field, explainError(failure));
    if (problem?.code !== 'edit_conflict')
      return setError((problem?.field ? `${problem.field}: ` : '') + explainError(failure));
    const label = inputOf(problem.params.field)?.labels?.[0]?.textContent;
    if (!label)
      return setError(
        t(
          'This was changed elsewhere, so nothing was saved. Your changes now stand on top of that version. Look it over, and save again.',
        ),
      );
    setError(
      t(
        '"{label}" was changed elsewhere, so nothing was saved. Save again to replace that change. It is now: {value}',
        { label, value: problem.params.value ?? '' },
      ),
    );
  }

  function showInvalid(errors: FormErrors): void {
    const [first] = Object.keys(errors);
    if (first && !Object.keys(errors).some(reveal)) setError(`${first}: ${errors[first] as string}`);
  }

  function send(event: SubmitEvent<HTMLFormElement>): void {
    event.preventDefault();
    if (form.submitting) return;
    setError(undefined);
    const button = event.nativeEvent.submitter?.getAttribute('name') ?? '';
    form.onSubmit(
      (values) => onSubmit(values, button).catch((failure) => showFailure(failure, values)),
      showInvalid,
    )(event);
  }

  return (
    <form ref={element} noValidate onSubmit={send}>
      <Stack>
        {children}
        {error && <Notice tone="bad">{error}</Notice>}
        {/* First in the document, so that Enter presses the main button. */}
        <Group
          style={{ flexDirection: 'row-reverse' }}
          gap="sm"
          className={isSticky ? 'sticky-actions' : undefined}
        >
          <Button type="submit" {...busy(form.submitting)}>
            {submit}
          </Button>
          {actions}
          {isUnsaved && <Chip tone="warn">{t('Not saved')}</Chip>}
        </Group>
      </Stack>
    </form>
  );
}

/** Another way to submit a form. `onSubmit` gets its `name`. */
export const SubmitButton = Button.withProps({ type: 'submit', variant: 'default' });

/** Whether a key sends the text of a box. Shift+Enter breaks the line, and an Enter that ends typing in pinyin does not send. */
export const isSendKey = ({ key, shiftKey, nativeEvent }: KeyboardEvent): boolean =>
  key === 'Enter' && !shiftKey && !nativeEvent.isComposing;

export const required = (value: string | null): string | null =>
  value?.trim() ? null : t('This is required.');

export const longEnough = (password: string): string | null =>
  password.length >= 8 ? null : t('A password has at least 8 characters.');
