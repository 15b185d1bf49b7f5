import { dataOf } from '../../api/client';

/** Leaves for the identity provider. */
export async function goToProvider(begun: Promise<{ data?: { url: string } }>): Promise<void> {
  location.assign((await dataOf(begun)).url);
}
