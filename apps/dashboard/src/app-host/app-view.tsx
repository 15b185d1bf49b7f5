import { Group, Stack, Switch } from '@mantine/core';
import { useWindowEvent } from '@mantine/hooks';
import type { UseQueryResult } from '@tanstack/react-query';
import { lazy, type ReactNode, Suspense, useReducer, useRef, useState } from 'react';
import { api, dataOf, type Schemas, useQuery } from '../api/client';
import { report } from '../api/explain';
import { t } from '../language';
import { SmallActionButton } from '../parts/actions';
import { Loaded } from '../parts/loaded';
import { Caption } from '../parts/text';
import { Notice } from '../parts/tone';
import type { AppOrigin, AppProps } from './app-props';

// The bridge brings the whole MCP protocol with it, which most pages never need.
const AppFrame = lazy(() => import('./app-frame'));

const ALLOWED = 'switchboard-app-allowed';

type Template = Schemas['AppTemplate'];

export const useAppTemplate = (app?: AppOrigin): UseQueryResult<Template, unknown> =>
  useQuery(
    'get',
    '/api/mcp-services/{id}/apps/template',
    { params: { path: { id: app?.serviceId ?? '' }, query: { uri: app?.appUri ?? '' } } },
    { enabled: Boolean(app), staleTime: 'static', gcTime: 60_000 },
  );

export const permissionNames = (permissions: Template['permissions']): string =>
  t.list(
    permissions.map(
      (name) =>
        ({
          camera: t('camera'),
          microphone: t('microphone'),
          geolocation: t('location'),
          clipboardWrite: t('clipboard'),
        })[name],
    ),
  );

/** A tool's own interface. It gets a permission only if it declared it and the user agrees. */
export function AppView(props: AppProps): ReactNode {
  const { nodeId, app, format, input, isOld } = props;
  const [isAllowed, setAllowed] = useState(false);
  const [newer, setNewer] = useState<Schemas['CallResult']>();
  const [isOutdated, setOutdated] = useState(false);
  const [starts, countStart] = useReducer((earlier: number) => earlier + 1, 0);
  const hasCalled = useRef(false);

  async function runAgain(): Promise<void> {
    const params = { path: { id: nodeId }, query: { format } };
    setNewer(
      await dataOf(
        api.POST('/api/mcp-servers/{id}/call', { params, body: { name: app.name, arguments: input } }),
      ),
    );
    hasCalled.current = false;
    setOutdated(false);
    countStart();
  }
  /** An App that has called a tool may have changed what its result shows, and would save the old values back. */
  function restart(isOn: boolean): void {
    setAllowed(isOn);
    if (!hasCalled.current) return;
    setOutdated(true);
    if (app.isReadOnly) report(runAgain());
  }
  // Permissions need a real origin, on which two Apps could reach into each other. So one App has them at a time.
  useWindowEvent(ALLOWED, () => isAllowed && restart(false));
  function allow(isOn: boolean): void {
    if (isOn) dispatchEvent(new Event(ALLOWED));
    restart(isOn);
  }

  const warning = isOutdated
    ? t('The App may have changed what it showed, so it needs a new result to start again.')
    : isOld &&
      props.result &&
      !newer &&
      t('This App shows the result from then. Things may have changed since.');
  return (
    <Loaded query={useAppTemplate(props.app)}>
      {(template) => {
        const wanted = permissionNames(template.permissions);
        return (
          <Stack gap="xs">
            {wanted && template.appsOrigin && (
              <Switch
                label={t('Allow this App: {wanted}. It then starts again.', { wanted })}
                checked={isAllowed}
                onChange={({ target }) => allow(target.checked)}
              />
            )}
            {wanted && !template.appsOrigin && (
              <Caption>
                {t('This App asks for: {wanted}. Granting that needs SWITCHBOARD_APPS_ORIGIN.', { wanted })}
              </Caption>
            )}
            {warning && (
              <Notice tone={isOutdated ? 'warn' : 'off'} py="xs">
                <Group justify="space-between" gap="xs">
                  {warning}
                  <SmallActionButton action={runAgain}>
                    {t('Run {name} again', { name: app.name })}
                  </SmallActionButton>
                </Group>
              </Notice>
            )}
            <Suspense>
              {!isOutdated && (
                <AppFrame
                  key={`${isAllowed} ${starts}`}
                  {...props}
                  result={newer ?? props.result}
                  template={template}
                  granted={isAllowed ? template.permissions : []}
                  onCall={() => (hasCalled.current = true)}
                />
              )}
            </Suspense>
          </Stack>
        );
      }}
    </Loaded>
  );
}
