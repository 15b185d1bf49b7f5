import { Problem } from '../../../../platform/errors/problem.js';
import { ServiceFailure } from '../../failure.js';
import { discard, type HttpSend } from '../http-sender.js';
import { type HttpTarget, secretsOfHttpTarget } from '../http-target.js';
import { discover } from './authorization-server.js';

/** For a service that is given no credentials: turns its 401 into the advice to sign in, if it has a sign-in. */
export function noticingSignIn(send: HttpSend, target: HttpTarget): HttpSend {
  if (secretsOfHttpTarget(target).some(Boolean)) return send;
  let hasSignIn: Promise<boolean> | undefined;
  return async (url, request) => {
    const reply = await send(url, request);
    if (reply.status !== 401) return reply;
    if (!/resource_metadata=/i.test(String(reply.headers['www-authenticate']))) {
      // An older service names its authorization server only at a well-known path.
      hasSignIn ??= discover({ ...target, auth: { type: 'oauth' } }).then(
        ({ metadata }) => Boolean(metadata),
        () => false,
      );
      if (!(await hasSignIn)) return reply;
    }
    discard(reply);
    throw new ServiceFailure(new Problem('sign_in_offered'), 'unsent');
  };
}
