import { Group, ScrollArea, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Schemas } from '../api/client';
import { explainFault } from '../api/explain';
import { t } from '../language';
import { Rows } from './page';
import { Chip, type Tone } from './tone';

const SHOWN_ROWS = 100;

const outcomes = (): Record<PreviewRow['outcome'], [Tone, string]> => ({
  create: ['good', t('New', '新建')],
  update: ['warn', t('New address', '更换地址')],
  overwrite: ['warn', t('Replaced', '替换')],
  conflict: ['warn', t('Name taken', '名称已存在')],
  unchanged: ['off', t('Unchanged', '不变')],
  error: ['bad', t('Error', '错误')],
});

export interface PreviewRow {
  outcome: 'create' | 'update' | 'overwrite' | 'conflict' | 'unchanged' | 'error';
  name: string;
  line?: number;
  target?: string;
  address?: string;
  error?: Schemas['Fault'];
}

export const countChanges = (rows: PreviewRow[] = []): number =>
  rows.filter(({ outcome }) => ['create', 'update', 'overwrite'].includes(outcome)).length;

/** What an import would do, errors first. */
export function ImportPreview({ rows }: { rows: PreviewRow[] }): ReactNode {
  const errorsFirst = rows.toSorted((a, b) => Number(!a.error) - Number(!b.error));
  const tally = Object.entries(outcomes()).flatMap(([outcome, [, label]]) => {
    const amount = rows.filter((row) => row.outcome === outcome).length;
    return amount ? `${label}: ${amount}` : [];
  });
  return (
    <>
      <Text size="sm" role="status">
        {tally.join(' · ')}
        {rows.length > SHOWN_ROWS && t(` (showing ${SHOWN_ROWS})`, `（显示前 ${SHOWN_ROWS} 行）`)}
      </Text>
      <ScrollArea.Autosize mah={280} viewportProps={{ tabIndex: 0 }}>
        <Rows>
          {errorsFirst.slice(0, SHOWN_ROWS).map(({ outcome, name, line, target, address, error }, index) => (
            <Group key={index} wrap="nowrap" justify="space-between">
              <div>
                <Text size="sm">
                  {line && t(`Line ${line} `, `第 ${line} 行 `)}
                  <b>{name}</b>
                </Text>
                <Text size="xs" c={error ? 'var(--bad)' : 'dimmed'}>
                  {error ? explainFault(error) : (target ?? address)}
                </Text>
              </div>
              <Chip tone={outcomes()[outcome][0]}>{outcomes()[outcome][1]}</Chip>
            </Group>
          ))}
        </Rows>
      </ScrollArea.Autosize>
    </>
  );
}
