import { Checkbox, Group, Stack } from '@mantine/core';
import { ChevronDown, ChevronRight } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { type Field, leavesOf } from '../../../../../src/contracts/select-fields';
import { t } from '../../language';
import { IconButton, TinyButton } from '../buttons';
import { Caption } from '../text';

interface Props {
  field: Field;
  ticked: Set<string>;
  onChange: (ticked: Set<string>) => void;
}

const AT_ONCE = 40;

/** A field's children, each with its own. */
export function FieldTree({ field: { children }, ...props }: Props): ReactNode {
  const [shown, setShown] = useState(AT_ONCE);
  return (
    <Stack gap={2}>
      {children.slice(0, shown).map((child) => (
        <Branch key={child.id} field={child} {...props} />
      ))}
      {shown < children.length && (
        <TinyButton w="fit-content" onClick={() => setShown(shown + AT_ONCE)}>
          {t('More fields ({count})', { count: children.length - shown })}
        </TinyButton>
      )}
    </Stack>
  );
}

function Branch({ field, ticked, onChange }: Props): ReactNode {
  const { key, id, sample, children } = field;
  const [isOpen, setOpen] = useState((JSON.parse(id) as string[]).length <= 2);
  const leaves = leavesOf(field);
  const ticks = leaves.filter((leaf) => ticked.has(leaf)).length;
  function tick(isOn: boolean): void {
    const changed = new Set(ticked);
    for (const leaf of leaves) changed[isOn ? 'add' : 'delete'](leaf);
    onChange(changed);
  }
  const about =
    children.length && Array.isArray(sample)
      ? t('{count, plural, one {# item} other {# items}}', { count: sample.length })
      : !children.length && JSON.stringify(sample).slice(0, 120);

  return (
    <div>
      <Group gap={6} wrap="nowrap" mih={28}>
        <Checkbox
          label={key}
          ff="monospace"
          maw="70%"
          style={{ flexShrink: 0 }}
          checked={ticks === leaves.length}
          indeterminate={ticks > 0 && ticks < leaves.length}
          onChange={() => tick(ticks < leaves.length)}
        />
        {children.length > 0 && (
          <IconButton
            icon={isOpen ? ChevronDown : ChevronRight}
            size="md"
            label={t('Fields of {key}', { key })}
            aria-expanded={isOpen}
            onClick={() => setOpen(!isOpen)}
          />
        )}
        <Caption truncate>{about}</Caption>
      </Group>
      {isOpen && children.length > 0 && (
        <div style={{ paddingLeft: 20 }}>
          <FieldTree field={field} ticked={ticked} onChange={onChange} />
        </div>
      )}
    </div>
  );
}
