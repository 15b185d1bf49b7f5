import { Button, Group, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { type Schemas, useQuery } from '../../api/client';
import { useBindings } from '../../api/node-queries';
import { count, language, t } from '../../language';
import { Notice } from '../../parts/tone';
import { chooseTools } from './choices/tool-choices';

const TONES = { error: 'bad', warning: 'warn', info: 'off' } as const;

/** What is wrong stands open. What is merely worth knowing is one click away. */
export function Diagnosis({ nodeId }: { nodeId: string }): ReactNode {
  const { findings = [] } =
    useQuery('get', '/api/mcp-servers/{id}/diagnosis', {
      params: { path: { id: nodeId }, query: { language: language() } },
    }).data ?? {};
  const notes = findings.filter(({ severity }) => severity === 'info');
  return (
    <>
      <Findings nodeId={nodeId} findings={findings.filter(({ severity }) => severity !== 'info')} />
      {notes.length > 0 && (
        <details>
          <Text component="summary" size="sm" c="dimmed" mb="xs" style={{ cursor: 'pointer' }}>
            {t(`Diagnosis: ${count(notes.length, 'note')}. `, `诊断：${notes.length} 条提示。`)}
            {notes[0]?.evidence}
          </Text>
          <Findings nodeId={nodeId} findings={notes} />
        </details>
      )}
    </>
  );
}

function Findings({ nodeId, findings }: { nodeId: string; findings: Schemas['Finding'][] }): ReactNode {
  const bindings = useBindings(nodeId).data?.items;
  if (findings.length === 0) return null;
  return (
    <Stack gap="xs">
      {findings.map(({ code, severity, evidence, remedy, bindingId }) => {
        const binding = bindings?.find(({ id }) => id === bindingId);
        return (
          <Notice key={code + evidence} tone={TONES[severity]} py="xs">
            <Text size="sm" fw={600}>
              {evidence}
            </Text>
            <Group justify="space-between" gap="xs">
              {remedy}
              {binding && (
                <Button size="xs" variant="default" onClick={() => chooseTools(nodeId, binding)}>
                  {t('Look at the tools', '查看工具')}
                </Button>
              )}
            </Group>
          </Notice>
        );
      })}
    </Stack>
  );
}
