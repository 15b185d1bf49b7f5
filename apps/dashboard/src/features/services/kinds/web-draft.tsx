import { TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import { partsOf } from '../../../../../../src/contracts/request-parts';
import type { WebRequest } from '../../../../../../src/contracts/web-request';
import type { Schemas } from '../../../api/client';
import { t } from '../../../language';
import { required } from '../../../parts/form';
import { describedRequests, RequestEditor } from '../requests/request-editor';
import type { DraftFieldsProps, DraftSetup } from '../service-kind';

export interface DraftValues {
  baseUrl: string;
  /** The request of a draft that has just one. Otherwise it is empty. */
  requests: WebRequest[];
}

export function setupOf(draft: Schemas['Draft']): DraftSetup<DraftValues> {
  // The query of the base URL holds only keys, which have fields of their own.
  const [, baseUrl = '', baseQuery = ''] = /^([^?]*)(.*)$/.exec(draft.baseUrl ?? '') ?? [];
  const requests = draft.requests?.length === 1 ? draft.requests : [];
  const isOneTool = requests.length > 0;
  return {
    targetLabel: draft.hasDocument ? null : undefined,
    isOneTool,
    needsTest: draft.hasDocument || isOneTool,
    suggestsOnlyReading: draft.hasDocument,
    initialValues: { baseUrl, requests },
    validate: { baseUrl: baseUrl ? required : undefined, requests: describedRequests },
    bodyOf: (values) => ({
      url: baseUrl ? values.baseUrl.trim() + baseQuery : undefined,
      requests: isOneTool ? values.requests : undefined,
    }),
    needsOf(values) {
      const fromModel = values.requests
        .flatMap(partsOf)
        .flatMap(({ at, argument }) => (argument ? `requests.0.${at.join('.')}` : []));
      return draft.needs.filter(({ id }) => !fromModel.includes(id) && !(baseUrl && /^url(@|$)/.test(id)));
    },
    Fields: baseUrl ? BaseUrlField : undefined,
    MoreFields: isOneTool ? RequestFields : undefined,
  };
}

const BaseUrlField = ({ form }: DraftFieldsProps<DraftValues>): ReactNode => (
  <TextInput
    label={t('Base URL')}
    description={t('From its document. Requests and keys go only there.')}
    spellCheck={false}
    {...form.getInputProps('baseUrl')}
  />
);

const RequestFields = ({ form, template, onTry }: DraftFieldsProps<DraftValues>): ReactNode => (
  <RequestEditor form={form} index={0} onTry={onTry} inputsKey={template?.inputsKey} />
);
