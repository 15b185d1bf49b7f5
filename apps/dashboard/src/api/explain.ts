import { notifications } from '@mantine/notifications';
import { sayFault } from '../../../../src/contracts/faults';
import { t } from '../language';
import { ApiError, type Schemas } from './client';

export const explainFault = (fault: Schemas['Fault']): string => sayFault(t, fault);

export const explainWarning = (warning: Schemas['Warnings'][number]): string =>
  warning.params ? explainFault(warning as Schemas['Fault']) : warning.message;

export const explainError = (error: unknown): string =>
  error instanceof ApiError
    ? explainFault({ ...error.problem, message: error.problem.detail })
    : t('Switchboard cannot be reached. Check that it is running.');

/** For a request with no form to show its failure in. */
export function report(request: Promise<unknown>): void {
  request.catch((error) =>
    notifications.show({ color: 'red', message: explainError(error), autoClose: 10_000 }),
  );
}
