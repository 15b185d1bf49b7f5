import type { Translate } from '../../contracts/language.js';
import type { Evidence } from './evidence.js';
import { type Finding, finding, shortList } from './findings.js';

/** What a node lacks because of who owns it. */
export function* ofOwner({ node, unshared, isProfileUnshared }: Evidence, t: Translate): Iterable<Finding> {
  if (node.owner.isSuspended)
    yield finding(
      'owner_suspended',
      'error',
      t(
        `Its owner, ${node.owner.name}, is suspended, so it neither connects nor calls.`,
        `它的主人 ${node.owner.name} 已被停用，因此它既不会连接，也不能调用。`,
      ),
      t(
        'An admin can let them back in, or hand the node to someone else.',
        '管理员可以恢复该用户，或把节点转给其他人。',
      ),
    );
  if (isProfileUnshared)
    yield finding(
      'not_shared',
      'warning',
      t(
        'Its profile is no longer shared, so it gets no tools from that.',
        '它的方案已不再共享，因此不再提供工具。',
      ),
      t('Ask an admin to share it again, or choose another profile.', '请管理员重新共享，或改选其他方案。'),
    );
  if (unshared.length)
    yield finding(
      'not_shared',
      'warning',
      t(
        'These services are no longer shared, so their tools are withheld: ',
        '这些服务已不再共享，它们的工具暂不提供：',
      ) + shortList(unshared),
      t(
        'Ask an admin to share them again, or remove them from this node.',
        '请管理员重新共享，或把它们从此节点移除。',
      ),
    );
}
