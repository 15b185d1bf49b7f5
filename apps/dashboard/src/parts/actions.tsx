// Controls that send a request. Each waits until the screen shows its result, and shows its failure as a notification.
import { Button, type ButtonProps, Loader, Switch, type SwitchProps } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { refreshed } from '../api/client';
import { report } from '../api/explain';

type Action = (isOn: boolean) => Promise<unknown>;

/** Runs one request at a time. `asked` is the state that was asked for, until the screen shows the result. */
export function useAction(action: Action): [asked: boolean | undefined, ask: (isOn: boolean) => void] {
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
  return [asked, ask];
}

type ActionButtonProps = { action: () => Promise<unknown> } & ButtonProps;

export function ActionButton({ action, ...props }: ActionButtonProps): ReactNode {
  const [isPending = false, ask] = useAction(() => action());
  return <Button {...props} {...busy(isPending)} onClick={() => ask(true)} />;
}

export const SmallActionButton = (props: ActionButtonProps): ReactNode => (
  <ActionButton size="xs" variant="default" {...props} />
);

export function ActionSwitch({ action, checked, ...props }: { action: Action } & SwitchProps): ReactNode {
  const [asked, ask] = useAction(action);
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
