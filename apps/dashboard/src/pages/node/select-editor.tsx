import { SimpleGrid, Stack, Text, Textarea } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { keepPreviousData, useQuery, type UseQueryResult } from '@tanstack/react-query';
import { type ReactNode, useId, useMemo } from 'react';
import { fieldOf, readSelect, writeSelect } from '../../../../../../src/contracts/select-fields';
import { api, ApiError, byId, dataOf, type Schemas } from '../../../api/client';
import { explainError } from '../../../api/explain';
import { type Origin, useBindings } from '../../../api/node-queries';
import { language, t } from '../../../language';
import { openDialog } from '../../../parts/dialogs';
import { useEditForm } from '../../../parts/edit-form';
import { Form } from '../../../parts/form';
import { Json } from '../../../parts/json';
import { Loaded } from '../../../parts/loaded';
import { Notice } from '../../../parts/tone';
import { notOffered } from '../offered-tool';
import { FieldTree } from './field-tree';

interface Props {
  nodeId: string;
  origin: Origin;
  result: Schemas['CallResult'];
  onDone: () => void;
}

const SHOWN_CHARACTERS = 1000;

/** Opens the editor of a tool's `select` on a result that the tool has just given. */
export const shortenAnswer = (nodeId: string, origin: Origin, result: Schemas['CallResult']): void =>
  openDialog(
    t(`Shorten the answer of ${origin.name}`, `精简 ${origin.name} 的回答`),
    (close) => <SelectEditor {...{ nodeId, origin, result }} onDone={close} />,
    'xl',
  );

function useSelection({ nodeId, result }: Props, select: string): UseQueryResult<Schemas['Selection']> {
  return useQuery({
    queryKey: ['selection', '', useId(), select],
    queryFn: () =>
      dataOf(
        api.POST('/api/mcp-servers/{id}/select', {
          ...byId(nodeId),
          body: { result, select, language: language() },
        }),
      ),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
}

function SelectEditor(props: Props): ReactNode {
  const bindings = useBindings(props.nodeId);
  const whole = useSelection(props, '');
  const binding = bindings.data?.items.find(({ serviceId }) => serviceId === props.origin.serviceId);
  return (
    <Loaded query={whole}>
      {({ source }) =>
        binding ? <SelectForm {...props} binding={binding} source={source} /> : notOffered(props.origin.name)
      }
    </Loaded>
  );
}

function SelectForm({
  binding,
  source,
  ...props
}: Props & { binding: Schemas['Binding']; source: unknown }): ReactNode {
  const name = props.origin.originalName;
  const { form, patch } = useEditForm({
    stored: binding,
    toValues: ({ overrides }) => ({ overrides }),
    toBody: (values) => values,
  });
  const { overrides } = form.values;
  const select = overrides[name]?.select ?? '';
  const setSelect = (text: string): void =>
    form.setValues({
      overrides: { ...overrides, [name]: { ...overrides[name], select: text || undefined } },
    });
  const root = useMemo(() => fieldOf(source), [source]);
  const ticked = useMemo(() => readSelect(root, select), [root, select]);
  const [settled] = useDebouncedValue(select, 200);
  const selection = useSelection(props, settled);

  async function save(): Promise<void> {
    const params = { path: { id: props.nodeId, bindingId: binding.id } };
    try {
      await patch((body) =>
        dataOf(api.PATCH('/api/mcp-servers/{id}/bindings/{bindingId}', { params, body })),
      );
      props.onDone();
    } catch (error) {
      if (!(error instanceof ApiError && error.problem.status === 400)) throw error;
      form.setFieldError('overrides', explainError(error));
    }
  }

  return (
    <Form form={form} submit={t('Save', '保存')} onSubmit={save}>
      <Text size="sm">
        {root.children.length === 0
          ? t(
              'This result is not JSON, or has no fields to choose from.',
              '这个结果不是 JSON，或没有可选的字段。',
            )
          : t(
              'Tick what the model needs. Voice and chat then get only that. With nothing ticked, they get everything.',
              '勾选模型需要的内容，语音和对话就只会收到这些。不勾选则收到全部内容。',
            )}
      </Text>
      <SimpleGrid cols={{ base: 1, sm: 2 }} style={{ alignItems: 'start' }}>
        <FieldTree
          field={root}
          ticked={ticked ?? new Set()}
          onChange={(ids) => setSelect(writeSelect(root, ids))}
        />
        <Stack gap="xs">
          <Textarea
            label={t('Expression', '表达式')}
            description={
              ticked
                ? t('JMESPath. You can also write your own.', 'JMESPath，也可以自己编写。')
                : t(
                    'This one does not come from the fields shown. A tick replaces it.',
                    '它不是由所列字段生成的，勾选字段会替换它。',
                  )
            }
            autosize
            maxRows={6}
            spellCheck={false}
            styles={{ input: { fontFamily: 'var(--mantine-font-family-monospace)' } }}
            value={select}
            error={form.errors.overrides}
            onChange={({ target }) => setSelect(target.value)}
          />
          <Loaded query={selection}>{(data) => <Preview {...data} />}</Loaded>
        </Stack>
      </SimpleGrid>
    </Form>
  );
}

const Preview = ({ text, bytesBefore, bytesAfter, problem }: Schemas['Selection']): ReactNode => (
  <>
    <Text size="sm" fw={600} role="status">
      {t(
        `${bytesBefore} bytes before, ${bytesAfter} after.`,
        `精简前 ${bytesBefore} 字节，精简后 ${bytesAfter} 字节。`,
      )}
    </Text>
    {problem && (
      <Notice tone="warn">
        {t('The model would get the whole result. ', '模型会收到完整结果。')}
        {problem}
      </Notice>
    )}
    <Json value={text.length > SHOWN_CHARACTERS ? `${text.slice(0, SHOWN_CHARACTERS)}…` : text} />
  </>
);
