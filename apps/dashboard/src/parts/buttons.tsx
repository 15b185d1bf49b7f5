import { ActionIcon, type ActionIconProps, Button, Tooltip } from '@mantine/core';
import { useTimeout } from '@mantine/hooks';
import { Check, Copy, type LucideIcon } from 'lucide-react';
import { type MouseEvent, type ReactNode, useState } from 'react';
import { t } from '../language';

export function IconButton({
  icon: Icon,
  label,
  ...props
}: { icon: LucideIcon; label: string; onClick: () => void } & ActionIconProps): ReactNode {
  return (
    <Tooltip label={label} openDelay={400}>
      <ActionIcon variant="subtle" size="lg" aria-label={label} {...props}>
        <Icon size={18} />
      </ActionIcon>
    </Tooltip>
  );
}

/** Copies through a selection, since pages on plain HTTP have no clipboard API. */
export function CopyButton({ text }: { text: string }): ReactNode {
  const [isCopied, setCopied] = useState(false);
  const reset = useTimeout(() => setCopied(false), 2000);

  function copy({ currentTarget: button }: MouseEvent<HTMLElement>): void {
    const field = Object.assign(document.createElement('textarea'), { value: text });
    // Beside the button, because a dialog keeps the focus inside itself.
    button.after(field);
    field.select();
    setCopied(document.execCommand('copy'));
    field.remove();
    button.focus();
    reset.start();
  }

  return (
    <Button
      variant="default"
      size="xs"
      leftSection={isCopied ? <Check size={14} /> : <Copy size={14} />}
      onClick={copy}
    >
      {isCopied ? t('Copied') : t('Copy')}
    </Button>
  );
}
