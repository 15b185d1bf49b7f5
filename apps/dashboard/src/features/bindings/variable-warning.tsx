import { createContext, type ReactNode, use } from 'react';
import { t } from '../../language';
import { WarningText } from '../../parts/text';

/** Whether the choices on screen are those of a shared profile. */
export const IsShared = createContext(false);

/** Warns that a rule or a fixed value depends on something that members can change. */
export function VariableWarning({ value }: { value: unknown }): ReactNode {
  const [placeholder] = /\{\{\s*(var\.[^{}]+|node\.name\s*)\}\}/.exec(JSON.stringify(value) ?? '') ?? [];
  if (!use(IsShared) || !placeholder) return null;
  return (
    <WarningText>
      {t('Members set {placeholder} on their own nodes, so this does not restrict them.', { placeholder })}
    </WarningText>
  );
}
