import { Badge, Group, Text, UnstyledButton } from '@mantine/core';
import type { ReactNode } from 'react';
import { api, type BodyOf, dataOf, errorOf, type Schemas } from '../../../api/client';
import type { paths } from '../../../api/schema';
import { Hint } from '../../../parts/text';

type AsWeb = BodyOf<'/api/drafts', 'post'>['asWeb'];

export interface ChosenDraft {
  text: string;
  /** Set for the web service that a draft of that text has become. */
  asWeb?: AsWeb;
  index: number;
  draft: Schemas['Draft'];
  warnings: Schemas['Warnings'];
  template?: Schemas['Template'];
}

export type Choice =
  | ({ kind: 'draft' } & ChosenDraft)
  | { kind: 'own'; serviceId: string }
  | { kind: 'form'; transport: Schemas['Service']['transport'] }
  | { kind: 'import' };

export type Drafts = paths['/api/drafts']['post']['responses'][200]['content']['application/json'];

export interface Choosing {
  onChoose: (choice: Choice) => void;
}

export const readDrafts = (text: string, asWeb?: AsWeb): Promise<Drafts> =>
  dataOf(api.POST('/api/drafts', { body: { text, asWeb } }));

/** Reads a text that stands for one service. @throws its problem, if it gives no draft */
export async function readChoice(text: string, template?: Schemas['Template']): Promise<Choice> {
  const {
    items: [draft],
    problems: [problem],
    warnings,
  } = await readDrafts(text);
  if (!draft) throw problem ? errorOf(problem.error) : new Error('The text holds no service');
  return { kind: 'draft', text, index: 0, draft, warnings, template };
}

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
      <Hint component="span" lineClamp={2}>
        {about}
      </Hint>
    </UnstyledButton>
  );
}
