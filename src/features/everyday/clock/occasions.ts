// The days that come back each year, by their names.
import { SolarDay } from 'tyme4ts';
import { attempt } from 'es-toolkit/util';
import { type Phrase, phrase, type Translate } from '../../../contracts/language.js';
import { chinese, type LunarCalendar, vietnamese } from './lunar.js';

/** Gives its day in a year, if that year has one. For a lunar date, that is the lunar year which begins in it. */
export type Yearly = (year: number) => SolarDay | undefined;

export interface Occasion {
  name: Phrase;
  dayIn: Yearly;
  /** What else people call it, beside its name in each language. */
  aliases: string[];
}

export const solarDate =
  (month: number, day: number): Yearly =>
  (year) =>
    attempt(() => SolarDay.fromYmd(year, month, day))[1] ?? undefined;

/** @param month negative for a leap month */
export const lunarDate =
  (month: number, day: number, calendar = chinese): Yearly =>
  (year) =>
    calendar.dayOf(year, month, day);

const term =
  (index: number, calendar = chinese): Yearly =>
  (year) =>
    calendar.termDay(year, index);

const nthSunday =
  (month: number, nth: number): Yearly =>
  (year) => {
    const first = SolarDay.fromYmd(year, month, 1);
    return first.next(((7 - first.getWeek().getIndex()) % 7) + 7 * (nth - 1));
  };

const occasion = (name: Phrase, dayIn: Yearly, ...aliases: string[]): Occasion => ({ name, dayIn, aliases });

const COMMON_FESTIVALS = [
  occasion(phrase("New Year's Day"), solarDate(1, 1), 'new year', 'tết tây', 'tết dương'),
  occasion(phrase("Valentine's Day"), solarDate(2, 14), 'valentine', 'tình nhân'),
  occasion(phrase("Women's Day"), solarDate(3, 8), '三八', 'mùng 8 tháng 3'),
  occasion(
    phrase("International Workers' Day"),
    solarDate(5, 1),
    'may day',
    'labour day',
    '五一',
    'lao động',
  ),
  occasion(phrase("Mother's Day"), nthSunday(5, 2)),
  occasion(phrase("Children's Day"), solarDate(6, 1), '六一', 'thiếu nhi', 'tết thiếu nhi'),
  occasion(phrase("Father's Day"), nthSunday(6, 3)),
  occasion(phrase('Halloween'), solarDate(10, 31)),
  occasion(phrase('Christmas Eve'), solarDate(12, 24), 'đêm noel'),
  occasion(phrase('Christmas Day'), solarDate(12, 25), 'noel'),
  occasion(phrase("New Year's Eve"), solarDate(12, 31)),
];

const CHINESE_FESTIVALS = [
  occasion(
    phrase('Spring Festival'),
    lunarDate(1, 1),
    'chinese new year',
    'lunar new year',
    '过年',
    '农历新年',
  ),
  occasion(phrase('Lantern Festival'), lunarDate(1, 15)),
  occasion(phrase('Longtaitou Festival'), lunarDate(2, 2), '龙头', '二月二'),
  occasion(phrase('Qingming Festival'), term(7), 'tomb sweeping', 'ching ming'),
  occasion(phrase('Dragon Boat Festival'), lunarDate(5, 5), 'duanwu'),
  occasion(phrase('Qixi Festival'), lunarDate(7, 7), 'double seventh', '七月七'),
  occasion(phrase('Ghost Festival'), lunarDate(7, 15), 'zhongyuan', '七月十五'),
  occasion(phrase('Mid-Autumn Festival'), lunarDate(8, 15), 'moon', 'zhongqiu', '八月十五'),
  occasion(phrase('Double Ninth Festival'), lunarDate(9, 9), 'chongyang', '九月九'),
  occasion(phrase('Laba Festival'), lunarDate(12, 8)),
  occasion(
    phrase("Lunar New Year's Eve"),
    (year) => lunarDate(1, 1)(year + 1)?.next(-1),
    "chinese new year's eve",
    '大年三十',
    '年三十',
  ),
  ...COMMON_FESTIVALS,
  occasion(phrase("Teachers' Day in China"), solarDate(9, 10), "teachers' day"),
  occasion(phrase('National Day of China'), solarDate(10, 1), 'national day', '十一'),
];

const inVietnam = (month: number, day: number): Yearly => lunarDate(month, day, vietnamese);

const VIETNAMESE_FESTIVALS = [
  occasion(
    phrase('Spring Festival'),
    inVietnam(1, 1),
    'tết',
    'tết ta',
    'tết âm',
    'tết âm lịch',
    'tết cổ truyền',
    'nguyên đán',
    'lunar new year',
    'vietnamese new year',
  ),
  occasion(phrase('God of Wealth Day'), inVietnam(1, 10), 'thần tài'),
  occasion(phrase('Lantern Festival'), inVietnam(1, 15), 'nguyên tiêu', 'tết thượng nguyên'),
  occasion(phrase('Cold Food Festival'), inVietnam(3, 3), 'hàn thực', 'mùng 3 tháng 3'),
  occasion(phrase('Qingming Festival'), term(7, vietnamese)),
  occasion(
    phrase("Hung Kings' Festival"),
    inVietnam(3, 10),
    'giỗ tổ',
    'hùng vương',
    'hội đền hùng',
    'mùng 10 tháng 3',
  ),
  occasion(phrase("Buddha's Birthday"), inVietnam(4, 15), 'vesak'),
  occasion(
    phrase('Dragon Boat Festival'),
    inVietnam(5, 5),
    'đoan ngọ',
    'tết diệt sâu bọ',
    'tết giết sâu bọ',
    'mùng 5 tháng 5',
  ),
  occasion(phrase('Qixi Festival'), inVietnam(7, 7)),
  occasion(
    phrase('Vu Lan Festival'),
    inVietnam(7, 15),
    'vu lan báo hiếu',
    'xá tội vong nhân',
    'tết trung nguyên',
    'ghost festival',
  ),
  occasion(phrase('Mid-Autumn Festival'), inVietnam(8, 15), 'trung thu'),
  occasion(phrase('Double Ninth Festival'), inVietnam(9, 9), 'trùng cửu'),
  occasion(
    phrase("Kitchen Gods' Day"),
    inVietnam(12, 23),
    'ông công ông táo',
    'ông táo',
    'tết ông táo',
    'táo quân',
    'tết táo quân',
  ),
  occasion(
    phrase("Lunar New Year's Eve"),
    (year) => inVietnam(1, 1)(year + 1)?.next(-1),
    'giao thừa',
    'đêm giao thừa',
    'tất niên',
    '30 tết',
    '30 tháng chạp',
  ),
  ...COMMON_FESTIVALS,
  occasion(phrase("Doctors' Day in Vietnam"), solarDate(2, 27), 'thầy thuốc'),
  occasion(
    phrase('Reunification Day'),
    solarDate(4, 30),
    'giải phóng',
    'giải phóng miền nam',
    'thống nhất',
    'chiến thắng',
  ),
  occasion(phrase('Family Day in Vietnam'), solarDate(6, 28), 'gia đình'),
  occasion(phrase('War Invalids and Martyrs Day'), solarDate(7, 27), 'thương binh liệt sỹ'),
  occasion(
    phrase('National Day of Vietnam'),
    solarDate(9, 2),
    'quốc khánh',
    'tết độc lập',
    'mùng 2 tháng 9',
    'national day',
  ),
  occasion(phrase("Vietnamese Women's Day"), solarDate(10, 20)),
  occasion(phrase("Teachers' Day in Vietnam"), solarDate(11, 20), 'nhà giáo', "teachers' day"),
  occasion(phrase("People's Army Day in Vietnam"), solarDate(12, 22), 'quân đội', 'quân đội nhân dân'),
];

/** In the order of the year. */
const SOLAR_TERMS = [
  phrase('Minor Cold'),
  phrase('Major Cold'),
  phrase('Start of Spring'),
  phrase('Rain Water'),
  phrase('Awakening of Insects'),
  phrase('Spring Equinox'),
  phrase('Pure Brightness'),
  phrase('Grain Rain'),
  phrase('Start of Summer'),
  phrase('Grain Buds'),
  phrase('Grain in Ear'),
  phrase('Summer Solstice'),
  phrase('Minor Heat'),
  phrase('Major Heat'),
  phrase('Start of Autumn'),
  phrase('End of Heat'),
  phrase('White Dew'),
  phrase('Autumn Equinox'),
  phrase('Cold Dew'),
  phrase("Frost's Descent"),
  phrase('Start of Winter'),
  phrase('Minor Snow'),
  phrase('Major Snow'),
  phrase('Winter Solstice'),
];

/** What a country keeps. */
export interface Almanac {
  lunar: LunarCalendar;
  festivals: Occasion[];
  terms: Occasion[];
}

const almanac = (lunar: LunarCalendar, festivals: Occasion[]): Almanac => ({
  lunar,
  festivals,
  terms: SOLAR_TERMS.map((name, index) => occasion(name, term(index + 1, lunar))),
});

export const CHINA = almanac(chinese, CHINESE_FESTIVALS);
export const VIETNAM = almanac(vietnamese, VIETNAMESE_FESTIVALS);

export const almanacFor = ({ locale }: Translate): Almanac => (locale === 'vi' ? VIETNAM : CHINA);
