/** A file of its own, which stays outside the commands' bundle: code that is run from there has no `import()`. */
export function importModule(specifier: string): Promise<{ default?: unknown }> {
  return import(specifier);
}
