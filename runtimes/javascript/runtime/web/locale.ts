// QuickJS has no `Intl`, and its `toLocale…` methods ignore their arguments. These know US English, and report the rest.

import { define, unsupported } from "../gaps.ts";

type Options = Record<string, unknown>;

function requireUsEnglish(method: string, locale: unknown, options: Options = {}, known: string[] = []): void {
  const isUsEnglish = locale === undefined || /^(en(-US)?)?$/.test(String(locale));
  if (!isUsEnglish) unsupported(`${method} for the locale ${String(locale)}`);
  const unknown = Object.keys(options).find((option) => !known.includes(option));
  if (unknown) unsupported(`the \`${unknown}\` option of ${method}`);
}

const twoDigits = (value: number) => String(value).padStart(2, "0");
const dayOf = (date: Date) => `${date.getMonth() + 1}/${date.getDate()}/${date.getFullYear()}`;

function timeOf(date: Date, { hour12 = true }: Options = {}): string {
  const hours = date.getHours();
  const rest = `${twoDigits(date.getMinutes())}:${twoDigits(date.getSeconds())}`;
  return hour12 ? `${hours % 12 || 12}:${rest} ${hours < 12 ? "AM" : "PM"}` : `${twoDigits(hours || 24)}:${rest}`;
}

function grouped(this: number | bigint, locale?: unknown, options?: Options): string {
  requireUsEnglish("toLocaleString", locale, options);
  const [whole, ...fraction] = String(typeof this === "bigint" ? this : Number(this.toFixed(3))).split(".");
  return [whole.replace(/\B(?=(\d{3})+$)/g, ","), ...fraction].join(".");
}

export function installLocale(): void {
  const formats = {
    toLocaleDateString: dayOf,
    toLocaleTimeString: timeOf,
    toLocaleString: (date: Date, options?: Options) => `${dayOf(date)}, ${timeOf(date, options)}`,
  };
  for (const [method, format] of Object.entries(formats)) {
    define(Date.prototype, {
      [method](locale?: unknown, options?: Options) {
        requireUsEnglish(method, locale, options, ["hour12"]);
        return Number.isNaN(this.getTime()) ? "Invalid Date" : format(this, options);
      },
    });
  }
  define(Number.prototype, { toLocaleString: grouped });
  define(BigInt.prototype, { toLocaleString: grouped });

  const { localeCompare } = String.prototype;
  const letters = (text: string) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  define(String.prototype, {
    // Letters decide first, then accents, and then lower case goes before upper.
    localeCompare(other: unknown, locale?: unknown, options?: Options) {
      requireUsEnglish("localeCompare", locale, options);
      const [a, b] = [String(this), String(other)];
      const compare = (first: string, second: string) => Math.sign(localeCompare.call(first, second));
      return compare(letters(a), letters(b)) || compare(a.toLowerCase(), b.toLowerCase()) || compare(b, a);
    },
  });
}
