// Controls that send a request. Each waits until the screen shows its result, and shows its failure as a notification.
import { Button, type ButtonProps, Loader, Switch, type SwitchProps } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { refreshed } from '../api/client';
import { report } from '../api/explain';

export function ActionButton({
  action,
  ...props
}: { action: () => Promise<unknown> } & ButtonProps): ReactNode {
  const [isPending, setPending] = useState(false);
  function onClick(): void {
    if (isPending) return;
    setPending(true);
    report(
      action()
        .then(refreshed)
        .finally(() => setPending(false)),
    );
  }
  return <Button {...props} {...busy(isPending)} onClick={onClick} />;
}

export function ActionSwitch({
  action,
  checked,
  ...props
}: { action: (isOn: boolean) => Promise<unknown> } & SwitchProps): ReactNode {
  const [asked, setAsked] = useState<boolean>();
  function ask(isOn: boolean): void {
    if (asked !== undefined) return;
    setAsked(isOn);
    report(
      action(isOn)
        .then(refreshed)
        .finally(() => setAsked(undefined)),
    );
  }
  return (
    <Switch
      checked={asked ?? checked}
      aria-disabled={asked !== undefined}
      onChange={({ target }) => ask(target.checked)}
      {...props}
    />
  );
}

/** For a button that waits. Mantine's own `loading` disables it, which throws the keyboard's focus back to the top of the page. */
export const busy = (isBusy: boolean): object =>
  isBusy ? { 'aria-disabled': true, leftSection: <Loader size={14} color="currentColor" aria-hidden /> } : {};
