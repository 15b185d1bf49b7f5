import { Button, Card, FileButton, Group, Text } from '@mantine/core';
import type { UseFormReturnType } from '@mantine/form';
import type { ReactNode } from 'react';
import type { WebRequest } from '../../../../../../../src/contracts/web-request';
import { report } from '../../../../api/explain';
import { t } from '../../../../language';
import { MASK, SecretInput } from '../../../../parts/secret-input';
import { Notice } from '../../../../parts/tone';
import { readDocument } from './document-file';
import { NEW_REQUEST, RequestEditor, type TryRequest } from './request-editor';

export interface WebValues {
  requests: WebRequest[];
  documentUrl: string;
  /** The mask, for one that is stored. */
  documentText: string;
}

interface Props<Values> {
  form: UseFormReturnType<Values>;
  storedDocumentUrl: string;
  onTry: TryRequest;
}

/** Where a web service's tools come from: a document, requests, or both. */
export function WebFields<Values extends WebValues>({
  form,
  storedDocumentUrl,
  onTry,
}: Props<Values>): ReactNode {
  const { requests, documentText } = form.values;
  const set = (fields: Partial<WebValues>): void => form.setValues(fields as Partial<Values>);
  const upload = (file: File): Promise<void> =>
    readDocument(file).then((text) => set({ documentText: text, documentUrl: '' }));
  return (
    <>
      {!documentText && (
        <SecretInput
          label={t('URL of its OpenAPI document')}
          placeholder={t('Optional')}
          stored={storedDocumentUrl}
          {...form.getInputProps('documentUrl')}
        />
      )}
      <Group gap="xs">
        {documentText && (
          <>
            <Text size="sm">
              {documentText === MASK
                ? t('Its OpenAPI document is stored.')
                : t('A new OpenAPI document is chosen.')}
            </Text>
            <Button size="xs" variant="default" onClick={() => set({ documentText: '' })}>
              {t('Remove the document')}
            </Button>
          </>
        )}
        <FileButton onChange={(file) => file && report(upload(file))}>
          {(props) => (
            <Button size="xs" variant="default" {...props}>
              {t('Upload a document')}
            </Button>
          )}
        </FileButton>
        <Button size="xs" variant="default" onClick={() => set({ requests: [...requests, NEW_REQUEST] })}>
          {t('Add a request')}
        </Button>
      </Group>
      {form.errors.requests && <Notice tone="bad">{form.errors.requests}</Notice>}
      {requests.map((_request, index) => (
        // After a removal, no request keeps the answer of another.
        <Card
          key={`${index} of ${requests.length}`}
          p="sm"
          role="group"
          aria-label={t('Request {count}', { count: index + 1 })}
        >
          <RequestEditor {...{ form, index, onTry }} />
          <Button
            size="xs"
            variant="subtle"
            mt="xs"
            ml="auto"
            onClick={() => set({ requests: requests.filter((_, at) => at !== index) })}
          >
            {t('Remove this request')}
          </Button>
        </Card>
      ))}
    </>
  );
}
