import { Checkbox, Fieldset, Group, Input, Select, Stack, TagsInput, Text, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import { partsOf, toggle, withArgument, withInputs } from '../../../../../../src/contracts/request-parts';
import { argumentsIn, argumentsOf, type WebRequest } from '../../../../../../src/contracts/web-request';
import { t } from '../../../language';
import { asText } from '../../../parts/arguments-form';
import { parseJson } from '../../../parts/json';
import type { RequestProps } from './request-text';

const SHOWN_PARTS = 60;

const exampleOf = (request: WebRequest, name: string): unknown =>
  (request.parameters?.properties?.[name]?.examples as unknown[] | undefined)?.[0];

export const examplesOf = (request: WebRequest): Record<string, unknown> =>
  Object.fromEntries(argumentsOf(request).map((name) => [name, exampleOf(request, name)]));

/** @param inputsKey for a workflow, whose inputs are named and not ticked */
export function RequestArguments({
  request,
  onChange,
  inputsKey,
}: RequestProps & { inputsKey?: string }): ReactNode {
  const parts = partsOf(request);
  const names = argumentsOf(request);
  const places: Record<string, string> = { path: t('path', '路径'), headers: t('header', '请求头') };
  return (
    <>
      {inputsKey && (
        <TagsInput
          label={t('Its inputs', '它的输入')}
          description={t(
            "Their names in the workflow's start node. Press Enter after each.",
            '工作流开始节点里的变量名，每输入一个按回车。',
          )}
          value={names}
          onChange={(typed) =>
            onChange(
              withInputs(request, inputsKey, typed.map((name) => name.replace(/[{}]/g, '')).filter(Boolean)),
            )
          }
        />
      )}
      {!inputsKey && parts.length > 0 && (
        <Input.Wrapper
          label={t('Tick what the model supplies', '勾选由模型提供的部分')}
          labelElement="div"
          role="group"
        >
          <Stack gap={6} mt={6}>
            {parts.slice(0, SHOWN_PARTS).map((part) => {
              const [place = '', ...keys] = part.at;
              const value =
                asText(part.argument ? exampleOf(request, part.argument) : part.value) ||
                (part.argument ?? '');
              return (
                <Group key={JSON.stringify(part.at)} gap="xs" wrap="nowrap">
                  <Checkbox
                    label={place === 'path' ? `/${value}` : keys.join('.')}
                    ff="monospace"
                    maw="70%"
                    style={{ flexShrink: 0 }}
                    checked={Boolean(part.argument)}
                    onChange={() => onChange(toggle(request, part))}
                  />
                  <Text size="xs" c="dimmed" truncate>
                    {[places[place], place !== 'path' && value].filter(Boolean).join(': ')}
                  </Text>
                </Group>
              );
            })}
            {parts.length > SHOWN_PARTS && (
              <Text size="xs">
                {t('The rest are under "The whole request".', '其余部分见“完整的请求”。')}
              </Text>
            )}
          </Stack>
        </Input.Wrapper>
      )}
      {names.map((name) => (
        <Argument key={name} {...{ name, request, onChange }} />
      ))}
    </>
  );
}

function Argument({ name, request, onChange }: RequestProps & { name: string }): ReactNode {
  const { description, type = 'string' } = request.parameters?.properties?.[name] ?? {};
  const isInPath = argumentsIn(request.path).includes(name);
  const set = (fields: Record<string, unknown>, isRequired?: boolean): void =>
    onChange(withArgument(request, name, { type, ...fields }, isRequired));
  const example = asText(exampleOf(request, name));
  /** Half a number, as it is typed, stays text. */
  const examplesFor = (text: string, as: unknown): unknown[] | undefined =>
    text
      ? [
          as !== 'string' && JSON.stringify(parseJson(text)) === text.replace(/([,:]) +/g, '$1')
            ? parseJson(text)
            : text,
        ]
      : undefined;
  const types = {
    string: t('Text', '文本'),
    number: t('Number', '数字'),
    integer: t('Whole number', '整数'),
    boolean: t('Yes or no', '是或否'),
    array: t('List', '列表'),
    object: t('Object', '对象'),
  };
  return (
    <Fieldset legend={name} p="xs" pt={0}>
      <TextInput
        label={t('What it means', '它的含义')}
        value={asText(description)}
        onChange={({ target }) => set({ description: target.value || undefined })}
      />
      <Group gap="xs" mt={6} align="flex-end">
        <TextInput
          label={t('An example, to try it with', '示例值，用于试用')}
          flex="1 1 10rem"
          value={example}
          onChange={({ target }) => set({ examples: examplesFor(target.value, type) })}
        />
        <Select
          label={t('Type', '类型')}
          w={140}
          allowDeselect={false}
          data={Object.entries(types).map(([value, label]) => ({ value, label }))}
          value={asText(type)}
          onChange={(chosen) => set({ type: chosen, examples: examplesFor(example, chosen) })}
        />
        <Checkbox
          label={t('Required', '必填')}
          mb={8}
          disabled={isInPath}
          checked={isInPath || Boolean(request.parameters?.required?.includes(name))}
          onChange={({ target }) => set({}, target.checked)}
        />
      </Group>
    </Fieldset>
  );
}
