import { Badge, Group, Text, UnstyledButton } from '@mantine/core';
import type { ReactNode } from 'react';
import { api, dataOf, type Schemas } from '../../api/client';
import type { paths } from '../../api/schema';

export interface ChosenDraft {
  text: string;
  index: number;
  draft: Schemas['Draft'];
  warnings: Schemas['Warnings'];
  template?: Schemas['Template'];
}

export type Choice =
  | ({ kind: 'draft' } & ChosenDraft)
  | { kind: 'own'; serviceId: string }
  | { kind: 'url' | 'program' | 'import' };

export type Drafts = paths['/api/drafts']['post']['responses'][200]['content']['application/json'];

export interface Choosing {
  onChoose: (choice: Choice) => void;
}

export const readDrafts = (text: string): Promise<Drafts> =>
  dataOf(api.POST('/api/drafts', { body: { text } }));

export function Option({
  name,
  badges = [],
  about,
  onClick,
}: {
  name: string;
  badges?: (string | false)[];
  about: string;
  onClick: () => void;
}): ReactNode {
  return (
    <UnstyledButton w="100%" onClick={onClick}>
      <Group gap={6} component="span">
        <Text component="span" fw={600}>
          {name}
        </Text>
        {badges.map(
          (badge) =>
            badge && (
              <Badge key={badge} component="span">
                {badge}
              </Badge>
            ),
        )}
      </Group>
      <Text component="span" size="sm" c="dimmed" lineClamp={2}>
        {about}
      </Text>
    </UnstyledButton>
  );
}
