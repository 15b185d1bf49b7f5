import { Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { type Schemas, useQuery } from '../../api/client';
import { count, language, t } from '../../language';
import { Notice } from '../../parts/tone';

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
      <Findings findings={findings.filter(({ severity }) => severity !== 'info')} />
      {notes.length > 0 && (
        <details>
          <Text component="summary" size="sm" c="dimmed" mb="xs" style={{ cursor: 'pointer' }}>
            {t(`Diagnosis: ${count(notes.length, 'note')}. `, `诊断：${notes.length} 条提示。`)}
            {notes[0]?.evidence}
          </Text>
          <Findings findings={notes} />
        </details>
      )}
    </>
  );
}

const Findings = ({ findings }: { findings: Schemas['Finding'][] }): ReactNode =>
  findings.length > 0 && (
    <Stack gap="xs">
      {findings.map(({ code, severity, evidence, remedy }) => (
        <Notice key={code + evidence} tone={TONES[severity]} py="xs">
          <Text size="sm" fw={600}>
            {evidence}
          </Text>
          {remedy}
        </Notice>
      ))}
    </Stack>
  );
