/** Latin text and our own symbols: one column for each code unit. Nearly all text is this, and measuring is slow. */
export const NARROW = /^[ -~\u00b7\u00c0-\u024f\u2010-\u2027‹›←↑→↓↵↺⋮\u2500-\u257f▸✓✗]*$/;
