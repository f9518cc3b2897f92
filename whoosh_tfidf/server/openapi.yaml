# openapi.py adds the bounds and the exposed fields.
openapi: 3.1.0
info:
  title: Search
  version: "1"
  description: Read-only. Every string is plain text, except `snippet_html`.
servers:
  - url: .

paths:
  /api/search:
    get:
      operationId: search
      summary: A page of hits
      description: With `where`, `category`, `sort` or `facet`, an empty `q` matches everything.
      parameters:
        - $ref: "#/components/parameters/q"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/offset"
        - $ref: "#/components/parameters/category"
        - $ref: "#/components/parameters/where"
        - $ref: "#/components/parameters/sort"
        - $ref: "#/components/parameters/facet"
        - $ref: "#/components/parameters/match"
        - $ref: "#/components/parameters/syntax"
      responses:
        "200":
          description: The page
          content: {application/json: {schema: {$ref: "#/components/schemas/Page"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/complete:
    get:
      operationId: complete
      summary: The query with its last word finished
      parameters:
        - $ref: "#/components/parameters/q"
        - $ref: "#/components/parameters/limit"
      responses:
        "200":
          description: Commonest first
          content: {application/json: {schema: {$ref: "#/components/schemas/Completions"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/similar:
    get:
      operationId: similar
      summary: The documents nearest to either the document `id` or the text `q`
      parameters:
        - {name: id, in: query, schema: {type: string}}
        - $ref: "#/components/parameters/q"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/where"
      responses:
        "200":
          description: Nearest first
          content: {application/json: {schema: {$ref: "#/components/schemas/Neighbours"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/explain:
    get:
      operationId: explain
      summary: How a document gets its score in a search with the same parameters
      parameters:
        - {name: id, in: query, required: true, schema: {type: string}}
        - $ref: "#/components/parameters/q"
        - $ref: "#/components/parameters/category"
        - $ref: "#/components/parameters/where"
        - $ref: "#/components/parameters/match"
        - $ref: "#/components/parameters/syntax"
      responses:
        "200":
          description: The score and its parts
          content: {application/json: {schema: {$ref: "#/components/schemas/Explanation"}}}
        default: {$ref: "#/components/responses/Error"}
  /healthz:
    get:
      operationId: health
      summary: Whether the index can be read
      responses:
        "200":
          description: It can
          content: {application/json: {schema: {$ref: "#/components/schemas/Health"}}}
        default: {$ref: "#/components/responses/Error"}

components:
  parameters:
    q: {name: q, in: query, schema: {type: string}}
    limit:
      name: limit
      in: query
      description: 10 by default, or 8 for completions
      schema: {type: integer, minimum: 1}
    offset: {name: offset, in: query, schema: {type: integer, minimum: 0, default: 0}}
    category: {name: category, in: query, schema: {type: string}}
    where: {name: where, in: query, schema: {type: array, items: {type: string}}}
    sort:
      name: sort
      in: query
      description: A minus descends. Absent values come last, and ties go by relevance
      schema: {type: array, items: {type: string}}
    facet:
      name: facet
      in: query
      description: A field whose values are counted, without the conditions on that field
      schema: {type: array, items: {type: string}}
    match:
      name: match
      in: query
      description: Whether a hit needs any of the words, or all
      schema: {type: string, enum: [any, all], default: any}
    syntax:
      name: syntax
      in: query
      description: Whether quotes, +, -, * and name:word in `q` are operators
      schema: {type: boolean, default: true}

  responses:
    Error:
      description: 400 for a bad parameter, 404 for an unknown id, 503 if busy or failing
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}

  schemas:
    Page:
      type: object
      required: [hits, total, facets, facets_left_out, suggestion]
      properties:
        hits: {type: array, items: {$ref: "#/components/schemas/Hit"}}
        total: {type: integer}
        facets:
          description: The hits in each of the largest categories
          type: object
          additionalProperties: {type: integer}
        facets_left_out: {type: integer}
        field_facets:
          description: One for each `facet`
          type: object
          additionalProperties: {$ref: "#/components/schemas/Facet"}
        suggestion: {type: [string, "null"]}
    Hit:
      type: object
      required: [id, score, title, url, categories, fields, snippet, snippet_html, matches]
      properties:
        id: {type: string}
        score: {type: number}
        title: {type: string}
        url: {type: [string, "null"]}
        categories: {type: array, items: {type: string}}
        fields: {type: object, description: The exposed fields that the document has}
        snippet: {type: string}
        snippet_html: {type: string, description: "Escaped, with each match in a mark element"}
        matches:
          description: Each match's start and end in `snippet`, in code points
          type: array
          items: {type: array, items: {type: integer}, minItems: 2, maxItems: 2}
    Facet:
      type: object
      required: [values, left_out, min, max]
      properties:
        values:
          description: The commonest first, and those that `where` chose
          type: array
          items:
            type: object
            required: [value, count]
            properties:
              value: {$ref: "#/components/schemas/Value"}
              count: {type: integer}
        left_out: {type: integer}
        min: {$ref: "#/components/schemas/Value"}
        max: {$ref: "#/components/schemas/Value"}
    Value: {type: [string, number, boolean, "null"], description: Dates are in ISO 8601}
    Completions:
      type: object
      required: [completions]
      properties:
        completions: {type: array, items: {type: string}}
    Neighbours:
      type: object
      required: [hits]
      properties:
        hits: {type: array, items: {$ref: "#/components/schemas/Hit"}}
    Explanation:
      type: object
      required: [value, description, operation, details]
      properties:
        value: {type: number}
        description: {type: string}
        operation: {type: [string, "null"], enum: [sum, product, formula, null]}
        details: {type: array, items: {$ref: "#/components/schemas/Explanation"}}
    Health:
      type: object
      required: [status]
      properties:
        status: {type: string, const: ok}
        documents: {type: integer, description: Absent if the app restricts what users see}
    Error:
      type: object
      required: [error, parameter]
      properties:
        error: {description: "A sentence, or the detail with which the owner's app refused"}
        parameter: {type: [string, "null"]}
