/** The bundler replaces this with the package's version. */
declare const KT_VERSION: string;

export const VERSION: string = KT_VERSION;
