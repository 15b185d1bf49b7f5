import { Text } from '@mantine/core';
import { createContext, type ReactNode, use } from 'react';
import { t } from '../../language';

/** Whether the choices on screen are those of a shared profile. */
export const IsShared = createContext(false);

/** Stands beside a rule or a fixed value that members can move. */
export function VariableWarning({ value }: { value: unknown }): ReactNode {
  const [placeholder] = /\{\{\s*(var\.[^{}]+|node\.name\s*)\}\}/.exec(JSON.stringify(value) ?? '') ?? [];
  if (!use(IsShared) || !placeholder) return null;
  return (
    <Text size="sm" c="var(--warn)">
      {t('Members set {placeholder} on their own nodes, so this does not restrict them.', { placeholder })}
    </Text>
  );
}
