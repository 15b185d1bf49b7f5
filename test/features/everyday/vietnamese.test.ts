import { LANGUAGES, loadLanguage, translator } from '../../../src/contracts/language.js';
import { withoutMarks } from '../../../src/contracts/marks.js';
import { parseRepeat, writeRepeat } from '../../../src/contracts/schedule.js';
import { calculate } from '../../../src/features/everyday/calculator/calculate.js';
import { describeDate } from '../../../src/features/everyday/clock/describe-date.js';
import { findIsoDate } from '../../../src/features/everyday/clock/find-date.js';
import { tellTime } from '../../../src/features/everyday/clock/time.js';
import { nextOccurrence } from '../../../src/features/everyday/reminders/occurrences.js';
import { whenOf } from '../../../src/features/everyday/reminders/timing.js';
import { localTimeIn } from '../../../src/platform/calendar.js';

beforeAll(() => Promise.all(LANGUAGES.map(loadLanguage)));

const timeZone = 'Asia/Ho_Chi_Minh';
/** It is a Monday, and the 27th of the eleventh lunar month. */
const callIn = (language: any = 'vi'): any => ({
  t: translator(language),
  timeZone,
  now: Date.parse('2027-01-04T09:30+07:00'),
});
const dayOf = (date, language: any = 'vi') => findIsoDate(date, '2027-01-04', translator(language));
const spellings = (text) => [text, text.normalize('NFD'), withoutMarks(text)];

describe('the clock', () => {
  // Vietnam's dates agree with the Python package lunar-vn 1.4.0.
  test.each([
    [1968, '01-29', '01-30'],
    [1985, '01-21', '02-20'],
    [2007, '02-17', '02-18'],
    [2027, '02-06', '02-06'],
    [2030, '02-02', '02-03'],
    [2053, '02-18', '02-19'],
  ])('has the new year of %i on %s in Vietnam, and on %s in China', (year, vietnam, china) => {
    for (const name of ['Spring Festival', 'lunar 01-01']) {
      expect(dayOf(`${name} ${year}`)).toBe(`${year}-${vietnam}`);
      expect(dayOf(`${name} ${year}`, 'en')).toBe(`${year}-${china}`);
    }
    expect(dayOf(`Tết Nguyên Đán ${year}`, 'en')).toBe(`${year}-${vietnam}`);
    expect(dayOf(`Chinese New Year ${year}`)).toBe(`${year}-${china}`);
  });

  test.each([
    ['Tết', '2027-02-06'],
    ['tết năm sau', '2028-01-26'],
    ['Tết Canh Tuất', '2030-02-02'],
    ['Tết Đinh Mùi 2027', '2027-02-06'],
    ['tết âm lịch năm 2030', '2030-02-02'],
    ['mùng ba Tết', '2027-02-08'],
    ['23 Tết 2030', '2030-01-26'],
    ['thứ Bảy này', '2027-01-09'],
    ['ba mươi Tết', '2027-02-05'],
    ['30 tháng Chạp', '2027-02-05'],
    ['ngày ông Công ông Táo', '2027-01-30'],
    ['hai mươi ba tháng Chạp', '2027-01-30'],
    ['rằm tháng Giêng', '2027-02-20'],
    ['rằm', '2027-01-22'],
    ['mùng một', '2027-01-08'],
    ['Giỗ Tổ Hùng Vương', '2027-04-16'],
    ['mồng mười tháng ba', '2027-04-16'],
    ['10/3 âm lịch', '2027-04-16'],
    ['mùng 5 tháng năm âm lịch', '2027-06-09'],
    ['ngày 1 tháng 6 nhuận năm 2025', '2025-07-25'],
    ['Trung thu sắp tới', '2027-09-15'],
    ['lễ Vu Lan', '2027-08-16'],
    ['Quốc khánh', '2027-09-02'],
    ['ngày Nhà giáo Việt Nam', '2027-11-20'],
    ['phụ nữ Việt Nam', '2027-10-20'],
    ['Quốc tế Phụ nữ', '2027-03-08'],
    ['Tết tây', '2028-01-01'],
    ['tiết Lập xuân', '2027-02-04'],
    ['2/9', '2027-09-02'],
    ['2-9', '2027-09-02'],
    ['30-04', '2027-04-30'],
    ['04-30', '2027-04-30'],
    ['01/02/2028', '2028-02-01'],
    ['2028-01-02', '2028-01-02'],
    ['thứ Năm, ngày 2 tháng 9 năm 2027', '2027-09-02'],
    ['hôm qua', '2027-01-03'],
    ['ngày mai', '2027-01-05'],
    ['ngày mốt', '2027-01-06'],
    ['thứ Sáu', '2027-01-08'],
    ['Chủ nhật', '2027-01-10'],
  ])('finds %s on %s', (date, expected) => {
    for (const spelling of spellings(date)) expect(dayOf(spelling)).toBe(expected);
  });

  test.each([
    '02-09',
    'mùng 4 tháng 7',
    'ngày một',
    'ngày kìa',
    '9/13',
    'thứ hai tới',
    'thứ hai tuần sau',
    'tháng 5',
  ])('does not guess %s', (date) => expect(() => dayOf(date)).toThrow('is not a date'));

  test("says Vietnam's lunar date, zodiac, festivals and holidays", () => {
    expect(describeDate('Tết 2023', callIn())).toMatch(
      /ngày 1 tháng Giêng năm Quý Mão \(năm con mèo\).*Tết Nguyên Đán.*nghỉ lễ/,
    );
    expect(describeDate('20/10/2021', callIn())).toMatch(
      /Tân Sửu \(năm con trâu\).*Phụ nữ Việt Nam(?!.*nghỉ)/,
    );
    expect(describeDate('1/10', callIn())).not.toContain('Trung Quốc');
  });

  test.each(['Hà Nội', 'giờ Việt Nam', 'Sài Gòn'])('knows the time in %s', (zone) =>
    expect(tellTime(zone, callIn())).toContain('09:30'),
  );
});

describe('a reminder', () => {
  const dueAt = async (at) =>
    localTimeIn(timeZone, Date.parse((await whenOf({ at }, callIn())).dueAt)).slice(5, 16);

  test.each([
    ['7 giờ tối', '01-04T19:00'],
    ['19h30', '01-04T19:30'],
    ['7 giờ rưỡi sáng mai', '01-05T07:30'],
    ['chiều mai lúc 3 giờ 5 phút', '01-05T15:05'],
    ['tối nay 8:15', '01-04T20:15'],
    ['1 giờ trưa', '01-04T13:00'],
    ['12 giờ đêm', '01-05T00:00'],
    ['8h 23 Tết', '01-30T08:00'],
    ['8h 2/9', '09-02T08:00'],
    ['2/9 08:00', '09-02T08:00'],
    ['ngày mai lúc 07:00', '01-05T07:00'],
    ['7:30 pm', '01-04T19:30'],
    ['2027-03-01 07:00 +08:00', '03-01T06:00'],
    ['thứ 6 9h', '01-08T09:00'],
    ['2027-03-01T07:00+08:00', '03-01T06:00'],
  ])('at %s is due at %s', async (at, expected) => {
    for (const spelling of spellings(at)) expect(await dueAt(spelling)).toBe(expected);
  });

  test.each(['1 giờ đêm mai', '7 giờ kém 15', '15 giờ sáng', '2 giờ nữa', '8h thu 2 toi'])(
    'at %s is not guessed',
    (at) => expect(dueAt(at)).rejects.toThrow(/Write/),
  );

  test.each([
    ['hằng ngày', 'daily'],
    ['mỗi 2 tiếng', 'every 2 hours'],
    ['ba mươi phút một lần', 'every 30 minutes'],
    ['mỗi 3 ngày', 'every 3 days'],
    ['mỗi tuần', 'weekly'],
    ['thứ Hai và thứ Năm hàng tuần', 'mon,thu'],
    ['thứ 2, 4, 6', 'mon,wed,fri'],
    ['từ thứ hai đến thứ sáu', 'mon,tue,wed,thu,fri'],
    ['cuối tuần', 'sat,sun'],
    ['ngày 5 hàng tháng', 'monthly 5'],
    ['mùng 1 và rằm hàng tháng', 'lunar monthly 1,15'],
    ['hàng tháng âm lịch', 'lunar monthly'],
    ['mùng 10 hàng tháng âm lịch', 'lunar monthly 10'],
    ['mùng 10 dương lịch hàng tháng', 'monthly 10'],
    ['hàng năm', 'yearly'],
    ['hằng năm âm lịch', 'lunar yearly'],
  ])('repeats %s as %s', (repeat, expected) => {
    for (const spelling of spellings(repeat)) expect(writeRepeat(parseRepeat(spelling))).toBe(expected);
  });

  test.each([
    'mỗi 2 tháng',
    '2 năm một lần',
    'âm lịch',
    'hàng ngày 7 giờ',
    'mỗi ngày 19 giờ',
    'mùng 10 hàng tháng',
  ])('does not repeat %s', (repeat) => expect(parseRepeat(repeat)).toBeUndefined());

  test.each([
    ['vi', '2030-02-02'],
    ['zh', '2030-02-03'],
  ])('that was set in %s keeps its lunar calendar', async (language, expected) => {
    const { schedule } = await whenOf({ at: 'lunar 01-01 08:00', repeat: 'lunar yearly' }, callIn(language));
    expect(await nextOccurrence(schedule, Date.parse('2030-01-01'))).toBe(
      Date.parse(`${expected}T08:00+07:00`),
    );
  });
});

describe('the calculator', () => {
  test.each([
    ['1.500 * 2', '1500 * 2 = 3.000'],
    ['1,500 * 2', '1,5 * 2 = 3'],
    ['1.234.567,5 + 0.125', '1234567,5 + 0,125 = 1.234.567,625'],
    ['1.5 + 1,234.5', '1,5 + 1234,5 = 1.236'],
    ['round(2,675; 2)', 'round(2,675; 2) = 2,68'],
    ['1tr25 + 50k', '1250000 + 50000 = 1.300.000'],
    ['max(1.500,2.000)', 'max(1500; 2000) = 2.000'],
    ['max(1,5)', 'max(1; 5) = 5'],
    ['15 phần trăm của 2 triệu bằng bao nhiêu?', '15% * 2000000 = 300.000'],
    ['2 triệu rưỡi chia cho 4', '2500000 / 4 = 625.000'],
    ['1tr2 trừ 50k', '1200000 - 50000 = 1.150.000'],
    ['1 tỷ 200 triệu cộng 5 trăm nghìn đồng', '1200000000 + 500000 = 1.200.500.000'],
    ['200.000đ giảm 10%', '200000 - 10% = 180.000'],
    ['3 phẩy 5 nhân 2', '3,5 * 2 = 7'],
    ['căn bậc hai của 144', '√ 144 = 12'],
    ['âm 3 bình phương', '(-3)^2 = 9'],
    ['đổi 2 cân rưỡi ra lạng', '2,5 kg = 25 lạng'],
    ['5 dặm bằng bao nhiêu ki-lô-mét', '5 dặm = 8,04672 km'],
    ['100 độ F sang độ C', '100 °F'],
    ['90 minutes to hours', '90 phút = 1,5 giờ'],
  ])('says %s as %s', (sum, expected) => {
    for (const spelling of spellings(sum)) expect(calculate(spelling, translator('vi'))).toContain(expected);
  });

  test.each(['2 triệu 50', '5 nghìn 2 triệu', '1.50.000'])('does not guess %s', (sum) =>
    expect(() => calculate(sum, translator('vi'))).toThrow('cannot be read'),
  );

  test.each(['en', 'zh'] as const)('says in %s how it has read 1.500', (language) =>
    expect(calculate('1.500 + 1,500', translator(language))).toBe('1.5 + 1500 = 1501.5'),
  );
});
