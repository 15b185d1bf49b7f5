/** Made-up parcels, as Python writes them: indented, with Chinese escaped, and with ids that no double holds. */
export function parcelList(count = 128) {
  const parcels = Array.from({ length: count }, (_, index) => ({
    id: `#${90_071_992_547_409_930_000n + BigInt(index + 1)}#`,
    number: `SF${String(index + 1).padStart(6, '0')}`,
    收件人: index === 119 ? '张三' : '李四',
    status: index === 119 ? 'Out for delivery' : 'Signed for',
    events: [{ at: '2026-03-01 08:00', place: '杭州转运中心' }],
  }));
  return JSON.stringify({ data: { parcels }, total: count }, null, 2)
    .replace(/"#|#"/g, '')
    .replace(/[^\0-~]/g, (character) => `\\u${character.charCodeAt(0).toString(16)}`);
}
