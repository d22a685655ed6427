export type Awaitable<T> = T | Promise<T>;

/** As `then`, but a value that is there already is passed on at once, and costs no promise. */
export function andThen<T, Next>(value: Awaitable<T>, next: (value: T) => Awaitable<Next>): Awaitable<Next> {
  return value instanceof Promise ? value.then(next) : next(value);
}

/** As `Promise.all`, but with no promise if none of the values is one. */
export function whenAll<T>(values: Awaitable<T>[]): Awaitable<T[]> {
  return values.some((value) => value instanceof Promise) ? Promise.all(values) : (values as T[]);
}
