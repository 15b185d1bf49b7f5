import { ActionIcon, type ActionIconProps, Button, Tooltip } from '@mantine/core';
import { useTimeout } from '@mantine/hooks';
import { Check, Copy, type LucideIcon, Plus } from 'lucide-react';
import { type MouseEvent, type ReactNode, useState } from 'react';
import { t } from '../language';

export const AddButton = Button.withProps({ leftSection: <Plus size={16} /> });

/** A secondary action in a row or a notice. */
export const SmallButton = Button.withProps({ size: 'xs', variant: 'default' });

/** A secondary action beside a line of text. */
export const TinyButton = Button.withProps({ size: 'compact-xs', variant: 'default' });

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
    <SmallButton leftSection={isCopied ? <Check size={14} /> : <Copy size={14} />} onClick={copy}>
      {isCopied ? t('Copied') : t('Copy')}
    </SmallButton>
  );
}
