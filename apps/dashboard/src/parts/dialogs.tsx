import { Text } from '@mantine/core';
import { modals } from '@mantine/modals';
import type { ReactNode } from 'react';
import { report } from '../api/explain';
import { t } from '../language';

export function openDialog(title: string, content: (close: () => void) => ReactNode, size = 'lg'): void {
  // A stray click beside the dialog must not throw away what was typed.
  const id: string = modals.open({
    title,
    size,
    closeOnClickOutside: false,
    children: content(() => modals.close(id)),
  });
}

/** Asks before something that cannot be undone. `consequence` names what depends on the thing. */
export function confirm(
  question: string,
  consequence: string,
  verb: string,
  action: () => Promise<unknown>,
): void {
  modals.openConfirmModal({
    title: question,
    size: 'md',
    children: <Text size="sm">{consequence}</Text>,
    labels: { confirm: verb, cancel: t('Cancel') },
    confirmProps: { color: 'red' },
    onConfirm: () => report(action()),
  });
}
