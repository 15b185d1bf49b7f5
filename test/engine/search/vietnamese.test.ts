import { rank } from '../../../src/engine/search/rank.js';
import { englishFor, termsOf, weighQuery } from '../../../src/engine/search/terms.js';

const search = (query, texts) =>
  rank(texts, weighQuery(query), (text: string, term) => Number(termsOf(text).includes(term))).map(
    ({ document }) => document,
  );

test.each([
  ['den', ['đèn', 'đen', 'den', 'đồn'], ['den', 'đèn', 'đen']],
  ['đèn', ['màu đen', 'bat_den', 'bật đèn'], ['bật đèn', 'bat_den']],
  ['đen', ['đèn', 'light'], []],
  ['ĐÈN'.normalize('NFD'), ['đen', 'đèn'], ['đèn']],
  ['đèn', ['đèn'.normalize('NFD')], ['đèn'.normalize('NFD')]],
  ['hoà', ['hoa hồng', 'hòa'], ['hòa', 'hoa hồng']],
  ['tay', ['tai', 'rửa tay'], ['rửa tay']],
  ['may', ['ngày mai', 'máy giặt'], ['máy giặt']],
  ['an', ['Send an email', 'món ăn', 'an toàn'], ['món ăn', 'an toàn']],
  ['loa to', ['loa nhỏ', 'Go to a page', 'loa to'], ['loa to', 'loa nhỏ']],
  ['do am', ['am_luong', 'do_am'], ['do_am', 'am_luong']],
  ['máy in', ['in ra máy', 'máy in'], ['máy in', 'in ra máy']],
  ['what can I do in the app', ['cân nặng', 'máy in', 'độ ẩm'], []],
  ['của tôi', ['cửa', 'nhạc của tôi'], ['nhạc của tôi']],
  ['thời tiết Huế', ['Gives the time', 'The weather'], ['The weather']],
  ['thoi tiet', ['Gives the time', 'The weather'], ['The weather']],
  ['weather', ['thời gian', 'thời tiết', 'xemThoiTiet'], ['thời tiết', 'xemThoiTiet']],
  ['read', ['doc', 'đọc'], ['đọc']],
  ['the map', ['The cat is in the van', 'the map'], ['the map']],
  ['days', ['day'], ['day']],
])('%s among %j finds %j', (query, texts, found) => expect(search(query, texts)).toEqual(found));

test('a Vietnamese wish has an English subject', () => {
  expect(['xem thời tiết', 'bật đèn'].map(englishFor)).toEqual(['weather', 'light']);
});
