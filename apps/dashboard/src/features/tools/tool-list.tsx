import { Group, SegmentedControl, Stack } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { SearchX, Wrench } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { isBehindSearch, type Toolset, useToolSearch, useToolset } from '../../api/node-queries';
import { t } from '../../language';
import { Json } from '../../parts/json';
import { Empty, Loaded } from '../../parts/loaded';
import { Rows } from '../../parts/page';
import { Pager, usePaging } from '../../parts/pager';
import { SearchField } from '../../parts/search-field';
import { Details, Hint } from '../../parts/text';
import { type Offered, OfferedTool } from './offered-tool';

interface Props {
  nodeId: string;
  onTry?: (tool: string) => void;
}

/** A list of up to this many tools needs no search field. */
const SEARCHABLE = 10;

export const NoTools = (): ReactNode => (
  <Empty
    icon={Wrench}
    text={t('No tools yet. They appear once a bound service is switched on and working.')}
  />
);

export function ToolList(props: Props): ReactNode {
  const toolset = useToolset(props.nodeId);
  return (
    <Loaded query={toolset}>
      {(data) =>
        data.tools.length || data.origins.some(isBehindSearch) ? (
          <Tools {...props} toolset={data} />
        ) : (
          <NoTools />
        )
      }
    </Loaded>
  );
}

function Tools({ toolset, ...props }: Props & { toolset: Toolset }): ReactNode {
  const [chosen, setChosen] = useState('listed');
  const [text, setText] = useState('');
  const [query] = useDebouncedValue(text.trim(), 150);
  const listed = withOrigins(toolset);
  const behind = toolset.origins
    .filter(isBehindSearch)
    .map((origin) => ({ name: origin.name, description: origin.summary, origin }));
  const side = behind.length ? chosen : 'listed';

  return (
    <Stack gap="sm">
      {(behind.length > 0 || listed.length > SEARCHABLE || text) && (
        <Group gap="sm">
          <SearchField value={text} hint={t('Search as the model does')} onSearch={setText} />
          {behind.length > 0 && !query && (
            <SegmentedControl
              value={side}
              onChange={setChosen}
              data={[
                { value: 'listed', label: t('Listed ({count})', { count: listed.length }) },
                {
                  value: 'behind',
                  label: t('Behind the search ({count})', { count: behind.length }),
                },
              ]}
            />
          )}
        </Group>
      )}
      {behind.length > 0 && !query && (
        <Hint>
          {t(
            'The budget has no room for every tool. The model finds the others by a search, which takes one more call. Pin the ones that are used most.',
          )}
        </Hint>
      )}
      {query ? (
        <Found {...props} query={query} isFolded={behind.length > 0} />
      ) : (
        <Pages {...props} key={side} tools={side === 'listed' ? listed : behind} />
      )}
    </Stack>
  );
}

function withOrigins({ tools, origins }: Toolset): Offered[] {
  const byName = new Map(origins.map((origin) => [origin.name, origin]));
  return tools.map(({ name, description }) => ({ name, description, origin: byName.get(name) }));
}

function Pages({ tools, ...props }: Props & { tools: Offered[] }): ReactNode {
  const paging = usePaging();
  return (
    <>
      <Rows>
        {paging.slice(tools).map((tool) => (
          <OfferedTool key={tool.name} {...props} {...tool} />
        ))}
      </Rows>
      <Pager {...paging} total={tools.length} />
    </>
  );
}

function Found({ query, isFolded, ...props }: Props & { query: string; isFolded: boolean }): ReactNode {
  const search = useToolSearch(props.nodeId, query);
  return (
    <Loaded query={search}>
      {(found) => (
        <>
          {isFolded && (
            <Details summary={t('The reply that the model would get')} c="dimmed" mb="xs">
              <Json value={found.reply} />
            </Details>
          )}
          {found.tools.length ? (
            <Pages {...props} tools={withOrigins(found)} />
          ) : (
            <Empty icon={SearchX} text={t('No tool matches.')} />
          )}
        </>
      )}
    </Loaded>
  );
}
