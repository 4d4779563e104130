// What each route takes and gives, by the OpenAPI document.

import type { paths } from "openapi";

type Method = "get" | "post" | "put";
type Json<T> = T extends { content: { "application/json": infer Value } } ? Value : never;
type Given<T> = [NonNullable<T>] extends [never] ? unknown : NonNullable<T>;
type Operation<P extends keyof paths, M extends Method> = NonNullable<paths[P][M]>;

export type PathOf<M extends Method> = { [P in keyof paths]: paths[P][M] extends object ? P : never }[keyof paths];
export type Parameters<P extends keyof paths, M extends Method> = object &
  Given<Operation<P, M>["parameters"]["path"]> &
  Given<Operation<P, M>["parameters"]["query"]>;
export type Body<P extends keyof paths, M extends Method> = Json<Operation<P, M>["requestBody"]>;
export type Answer<P extends keyof paths, M extends Method> = Json<Operation<P, M>["responses"][200]>;
