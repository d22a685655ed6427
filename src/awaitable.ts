export type Awaitable<T> = T | Promise<T>;

/** As `then`, but a value that is there already is passed on at once, and costs no promise. */
export function andThen<T, Next>(value: Awaitable<T>, next: (value: T) => Awaitable<Next>): Awaitable<Next> {
  return value instanceof Promise ? value.then(next) : next(value);
}
