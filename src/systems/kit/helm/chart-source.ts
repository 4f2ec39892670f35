import type { RenderedObject } from "../../../languages/helm/output.ts";
import type { FieldPath, Span } from "../../../model/field-path.ts";
import type { Change, DocumentEdit, Edit, TextEdit } from "../../../model/fix.ts";
import { isKind, SECRET } from "../../../model/kinds.ts";
import {
  type ObjectSource,
  type Provenance,
  type RenderedFrom,
  type SecretField,
  sourceOf,
  type Written,
  writtenIn,
} from "../../../model/object-source.ts";
import type { Resource } from "../../../model/resource.ts";
import type { TemplateField } from "../../../model/template-field.ts";
import type { BuildRequest } from "../../../model/wants.ts";
import type { ChartRelease } from "./chart-release.ts";
import { editOf } from "./field-edit.ts";
import { originOf } from "./field-origin.ts";
import { fieldTemplate, fieldTemplates } from "./field-steps.ts";
import { linksOf, sentenceOf, whereToLook } from "./provenance.ts";
import { secretFieldsOf, secretPlacesOf } from "./secret-values.ts";

/** An object that a chart gave. A field was written in the value that it shows, else in its template. */
export class ChartSource implements ObjectSource {
  readonly document: undefined;
  private fields: readonly TemplateField[] | undefined;

  constructor(
    readonly release: ChartRelease,
    readonly rendered: RenderedObject,
  ) {}

  get build(): BuildRequest | undefined {
    return this.release.build;
  }

  get renderedFrom(): RenderedFrom {
    const { renderedFrom, request } = this.release;
    return {
      ...renderedFrom,
      get settings(): RenderedFrom["settings"] {
        return request.layers.map((layer) => layer.locate?.([])?.document.file);
      },
    };
  }

  locate(_: Resource, field: FieldPath, span?: Span): Written {
    const origin = originOf(this, field, span);
    return (origin && whereToLook(origin)) ?? writtenIn(this.rendered.document.file, { start: 0, end: 0 });
  }

  edit(_: Resource, change: Change): DocumentEdit | Edit | TextEdit | undefined {
    return editOf(this, change);
  }

  secretPlaces(secretFields: readonly FieldPath[]): Written[] {
    return secretFields.length > 0 ? secretPlacesOf(this.release) : [];
  }

  secrets(object: Resource): readonly SecretField[] {
    return isKind(object, SECRET)
      ? [{ field: ["data"], values: this.release.secretValues() }]
      : secretFieldsOf(this.rendered);
  }

  templates(object: Resource): readonly TemplateField[] {
    this.fields ??= fieldTemplates(this, object);
    return this.fields;
  }

  provenance(object: Resource, field: FieldPath, span?: Span): Provenance | undefined {
    const origin = originOf(this, field, span);
    const template = fieldTemplate(this, object, field);
    return origin && { sentence: sentenceOf(origin), links: linksOf(origin), stepper: { template, inputSet: 0 } };
  }
}

/** Undefined for an object that no chart gave. */
export function chartSourceOf({ origin }: Resource): ChartSource | undefined {
  const source = sourceOf(origin);
  return source instanceof ChartSource ? source : undefined;
}
