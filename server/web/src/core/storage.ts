/** Origin-scoped storage that does nothing where the browser forbids it. */
export const storage = {
  get(key: string): string | null {
    try {
      return localStorage.getItem(`tbgo.${key}`);
    } catch {
      return null;
    }
  },
  set(key: string, value: string | null): void {
    try {
      if (value === null) localStorage.removeItem(`tbgo.${key}`);
      else localStorage.setItem(`tbgo.${key}`, value);
    } catch {
      // Private windows and sandboxed frames have no storage.
    }
  },
};
