/** The page needs a rule of the standard that is too rare to be worth having here. parse5 is given the page. */
export class Unsupported extends Error {
  override name = 'Unsupported';
}
