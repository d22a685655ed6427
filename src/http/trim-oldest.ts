/** Keeps a Map or Set within `max` entries by deleting those that were added first. Returns their keys. */
export function trimOldest<Key>(collection: Map<Key, unknown> | Set<Key>, max: number): Key[] {
  if (collection.size <= max) return [];
  // A tenth at a time, because finding the first entry means stepping over all that were deleted before it.
  const oldest = [...collection.keys()].slice(0, collection.size - Math.ceil(max * 0.9));
  for (const key of oldest) collection.delete(key);
  return oldest;
}
