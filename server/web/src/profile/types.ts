// In the profile.* methods' answers, "Ms" fields are milliseconds; start, end and time are nanoseconds.

/** Names what to show. The version makes a request new when the files change. */
export type Target = { capture: string; host: string; version: string };

/** The head of a ranked list, and how long the whole list is. */
export type Rows<T> = { rows: T[]; total: number };
