openapi: 3.1.0
info:
  title: scenecast
  version: "1"
  description: >-
    The HTTP API of scenecast-server; http.md, store.md and monitoring.md explain it. A body is JSON of at most 4 MiB,
    whatever its Content-Type. Times are Unix seconds. Answers may gain members.
servers:
  - url: http://127.0.0.1:7420
security:
  - token: []

paths:
  /healthz:
    get:
      summary: Whether the tick's thread is alive
      security: []
      responses:
        "200":
          description: It is.
          content:
            application/json:
              schema:
                type: object
                required: [status, tick]
                properties: {status: {type: string}, tick: {type: integer}}

  /assets/{id}:
    parameters:
      - {name: id, in: path, required: true, description: The first 32 hex digits of its SHA-256., schema: {type: string}}
    get:
      summary: An image that the scene has loaded
      security: []
      responses:
        "200": {description: It may be cached for ever., content: {image/*: {}}}
        "404": {$ref: "#/components/responses/NotFound"}

  /metrics:
    get:
      summary: Metrics for Prometheus
      responses:
        "200": {description: The text format., content: {text/plain: {}}}
        "401": {$ref: "#/components/responses/Unauthorized"}

  /api/v1/status:
    get:
      summary: How the server is doing
      responses:
        "200":
          description: Its figures, its last two minutes and its latest errors.
          content: {application/json: {schema: {$ref: "#/components/schemas/Status"}}}
        "401": {$ref: "#/components/responses/Unauthorized"}

  /api/v1/scene:
    get:
      summary: Every stage's tree
      parameters:
        - name: limit
          in: query
          description: The most nodes to list.
          schema: {type: integer, minimum: 1, maximum: 2000000, default: 5000}
      responses:
        "200":
          description: The main stage is first. Overlays are stages with no name.
          content:
            application/json:
              schema:
                type: object
                required: [tick, stages, truncated]
                properties:
                  tick: {type: integer}
                  stages: {type: array, items: {$ref: "#/components/schemas/Node"}}
                  truncated: {type: boolean, description: "Nodes past the limit, or past 256 levels, are left out."}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}

  /api/v1/commands:
    post:
      summary: Apply commands on one tick, all or nothing
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: array
              maxItems: 20000
              items:
                type: array
                minItems: 1
                prefixItems:
                  - enum: [add, set, append, burst, run, replace, remove, stop_all, stop_tag, pause, resume, event]
            example:
              - [add, null, rect, {name: bar, x: 100, "y": 100, width: 80, height: 20, color: "#00c853"}]
              - [run, bar, [ease, [move_to, 1, 600, 100], bounce_out]]
      responses:
        "200":
          description: They were applied on that tick.
          content:
            application/json:
              schema:
                type: object
                required: [tick, applied]
                properties: {tick: {type: integer}, applied: {type: integer}}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "503": {$ref: "#/components/responses/Busy"}

  /api/v1/reload:
    post:
      summary: Run the scene afresh and swap it in
      responses:
        "200":
          description: The new show starts on that tick.
          content: {application/json: {schema: {type: object, required: [tick], properties: {tick: {type: integer}}}}}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "422": {$ref: "#/components/responses/Refused"}

  /api/v1/clients:
    get:
      summary: The clients, and the screens that the scene declares
      parameters:
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 20000, default: 20000}}
        - {name: after, in: query, description: Lists only clients with greater ids., schema: {type: integer}}
        - {name: only, in: query, description: Lists only clients that have a screen name., schema: {enum: [screens]}}
        - {name: search, in: query, description: Words that a client must match. It comes last., schema: {type: string}}
      responses:
        "200":
          description: Missing screens are listed too.
          content:
            application/json:
              schema:
                type: object
                required: [now, clients, screens]
                properties:
                  now: {type: number}
                  connected: {type: integer, description: "This and `away` count all clients, listed or not."}
                  away: {type: integer}
                  clients: {type: array, items: {$ref: "#/components/schemas/Client"}}
                  next: {type: [integer, "null"], description: "The `after` of the next page, if there is one."}
                  screens: {type: array, items: {$ref: "#/components/schemas/Screen"}}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}

  /api/v1/clients/{id}/kick:
    parameters:
      - {name: id, in: path, required: true, schema: {type: integer}}
    post:
      summary: Send a client away
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                reason: {type: string}
                ban: {type: number, description: The client's uid is refused for this many seconds.}
            example: {reason: closing time}
      responses:
        "204": {description: It leaves on the next tick.}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}

  /api/v1/clients/{id}/capture:
    parameters:
      - {name: id, in: path, required: true, schema: {type: integer}}
    get:
      summary: Get a picture of what a declared screen is really drawing
      responses:
        "200": {description: "The viewer's picture, upright, of at most 1,280 pixels a side.", content: {image/jpeg: {}}}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409":
          description: The client is no declared screen, or is away, hidden, or a viewer that makes no captures.
          content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
        "504":
          description: The viewer sent no picture within 10 s.
          content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}

  /api/v1/bans:
    get:
      summary: The bans in force, oldest first
      responses:
        "200":
          description: The bans.
          content:
            application/json:
              schema:
                type: object
                required: [bans]
                properties:
                  bans:
                    type: array
                    items:
                      type: object
                      required: [uid, reason, seconds_left]
                      properties: {uid: {type: string}, reason: {type: string}, seconds_left: {type: number}}
        "401": {$ref: "#/components/responses/Unauthorized"}

  /api/v1/bans/{uid}:
    parameters:
      - {name: uid, in: path, required: true, schema: {type: string}}
    delete:
      summary: Lift a ban
      responses:
        "204": {description: The device may join again.}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}

  /api/v1/identify:
    post:
      summary: Flash a screen's name on it for five seconds
      requestBody:
        description: One screen or one client. With neither, every client that names a screen.
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties: {screen: {type: string}, client: {type: integer}}
            example: {screen: r1c1}
      responses:
        "200":
          description: How many clients were told.
          content:
            application/json: {schema: {type: object, required: [clients], properties: {clients: {type: integer}}}}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}

  /api/v1/store:
    get:
      summary: The store's keys
      responses:
        "200":
          description: In no fixed order.
          content:
            application/json:
              schema:
                type: object
                required: [keys]
                properties:
                  keys:
                    type: array
                    items:
                      type: object
                      required: [key, bytes, age]
                      properties:
                        key: {type: string}
                        bytes: {type: integer}
                        age: {type: number, description: Seconds since it was written.}
        "401": {$ref: "#/components/responses/Unauthorized"}

  /api/v1/store/{key}:
    parameters:
      - {name: key, in: path, required: true, schema: {type: string, maxLength: 255}}
    put:
      summary: Set a value
      requestBody:
        required: true
        content: {application/json: {schema: {}, example: {departures: []}}}
      responses:
        "204": {description: "It is on the disk, and the scene's watchers have run."}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Busy"}
        "507": {$ref: "#/components/responses/NotSaved"}
    get:
      summary: Read a value
      responses:
        "200": {description: The value as it was sent., content: {application/json: {schema: {}}}}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
    delete:
      summary: Delete a value
      responses:
        "204": {description: "It is gone from the disk, or was not there."}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "503": {$ref: "#/components/responses/Busy"}
        "507": {$ref: "#/components/responses/NotSaved"}

  /api/v1/events:
    get:
      summary: Subscribe to what the scene emits
      responses:
        "200": {description: "Server-sent events, each with a name and JSON data.", content: {text/event-stream: {}}}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "503": {$ref: "#/components/responses/Busy"}

  /api/v1/events/{name}:
    parameters:
      - {name: name, in: path, required: true, schema: {type: string, maxLength: 255}}
    post:
      summary: Raise an event in the scene
      requestBody:
        content: {application/json: {schema: {}, example: {text: Mind the gap}}}
      responses:
        "200":
          description: The listeners ran on that tick.
          content:
            application/json:
              schema:
                type: object
                required: [tick, listeners]
                properties: {tick: {type: integer}, listeners: {type: integer}}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "503": {$ref: "#/components/responses/Busy"}

  /api/v1/controls:
    get:
      summary: List the scene's controls, with their values
      description: The editor token opens this route and the others under /controls and /media. Elsewhere it gets 403.
      responses:
        "200":
          description: The controls, in the order of their declaration.
          content:
            application/json:
              schema:
                type: object
                required: [controls]
                properties: {controls: {type: array, items: {$ref: "#/components/schemas/Control"}}}
        "401": {$ref: "#/components/responses/Unauthorized"}

  /api/v1/controls/{name}:
    parameters:
      - {name: name, in: path, required: true, schema: {type: string, maxLength: 200}}
    get:
      summary: Read one control, or run a download
      responses:
        "200":
          description: The control, or for a download the file that the scene made.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Control"}}
            application/octet-stream: {}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "422": {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Busy"}
    put:
      summary: Set a control's value, or press a button
      requestBody:
        description: The value itself, or null for the default. A button needs no body.
        content: {application/json: {schema: {}, example: Mind the gap}}
      responses:
        "204": {description: "The value is on the disk, and the scene's function has run."}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Busy"}
        "507": {$ref: "#/components/responses/NotSaved"}

  /api/v1/media:
    get:
      summary: List the media library
      responses:
        "200":
          description: The files, by name.
          content:
            application/json:
              schema:
                type: object
                required: [files, max_bytes, lasting]
                properties:
                  files: {type: array, items: {$ref: "#/components/schemas/MediaFile"}}
                  max_bytes: {type: integer, description: The size of the largest upload.}
                  lasting: {type: boolean, description: False if the server has no state folder.}
        "401": {$ref: "#/components/responses/Unauthorized"}

  /api/v1/media/{name}:
    parameters:
      - {name: name, in: path, required: true, schema: {type: string, maxLength: 200}}
    put:
      summary: Upload a picture, a clip or a sound
      requestBody: {required: true, content: {application/octet-stream: {}}}
      responses:
        "200": {description: It has replaced a file of that name., content: {application/json: {schema: {$ref: "#/components/schemas/MediaFile"}}}}
        "201": {description: It is a new file., content: {application/json: {schema: {$ref: "#/components/schemas/MediaFile"}}}}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "413": {description: The file is over 2 GB., content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}}
        "422": {description: "The file cannot be shown, and nothing has changed.", content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}}
        "503": {$ref: "#/components/responses/Busy"}
        "507": {$ref: "#/components/responses/NotSaved"}
    get:
      summary: Download a file, or its thumbnail
      parameters:
        - {name: thumbnail, in: query, allowEmptyValue: true, schema: {type: string}}
      responses:
        "200":
          description: The file as it was uploaded, as an attachment; or a picture of at most 320 pixels a side.
          content: {application/octet-stream: {}, image/*: {}}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
    delete:
      summary: Delete a file
      responses:
        "204": {description: It is gone from the disk.}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "507": {$ref: "#/components/responses/NotSaved"}

components:
  securitySchemes:
    token: {type: http, scheme: bearer}

  responses:
    BadRequest:
      description: The request is wrong, and nothing has changed.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    Unauthorized:
      description: The token is missing or wrong.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    NotFound:
      description: There is no such thing.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    TooLarge:
      description: The body is over 4 MiB.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    Refused:
      description: The scene refused the value or failed to load, and nothing has changed.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    Busy:
      description: Too much is waiting. Try again after Retry-After.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    NotSaved:
      description: The disk or the store is full, or the disk failed. Nothing has changed.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}

  schemas:
    Error:
      type: object
      required: [error]
      properties:
        error: {type: string}
        index: {type: integer, description: "Of the command at fault, from 0."}

    Node:
      type: object
      required: [kind, running, paused]
      properties:
        kind: {enum: [stage, node, rect, circle, sprite, label, qr, path, particles, video, sound]}
        name: {type: string}
        running: {type: integer, description: How many actions it has.}
        paused: {type: boolean}
        children: {type: array, description: "By z, then by arrival.", items: {$ref: "#/components/schemas/Node"}}
      additionalProperties:
        description: Its other properties by their Lua names, with colours as "#rrggbb".
        type: [number, boolean, string, array]

    Client:
      type: object
      required: [id, screen, stage, device, version, address, params, width, height, away, ready, hidden, behind,
                 last_seen, rtt_ms, fps, asset_errors, desyncs]
      properties:
        id: {type: integer}
        uid: {type: string, description: "The same for a device on every visit."}
        lang: {type: [string, "null"], description: "The language that its viewer prefers."}
        screen: {type: [string, "null"], description: "The name that it asks for, declared or not."}
        stage: {type: [string, "null"]}
        device: {type: string}
        features: {description: What the viewer can do beyond release 1.0., type: array, items: {type: string}}
        missing_features: {description: Those that a declared screen's stage uses and its viewer lacks., type: array, items: {type: string}}
        version: {type: string}
        address: {type: string, description: "Behind a proxy, the proxy's."}
        params: {description: Those that fit in 512 bytes together; the scene has all., type: object, additionalProperties: {type: string}}
        width: {type: number}
        height: {type: number}
        away: {type: boolean}
        ready: {type: boolean}
        hidden: {type: boolean}
        behind: {type: boolean, description: "It is too slow for its stream, and will skip to now."}
        last_seen: {type: number}
        rtt_ms: {type: [number, "null"]}
        fps: {type: [number, "null"]}
        asset_errors: {type: integer}
        desyncs: {type: integer}

    Screen:
      type: object
      required: [name, stage, x, "y", width, height, rotate, transparent, missing, clients, last_seen]
      properties:
        name: {type: string}
        stage: {type: [string, "null"]}
        x: {type: number}
        "y": {type: number}
        width: {type: number}
        height: {type: number}
        rotate: {type: integer}
        transparent: {type: boolean}
        missing: {type: boolean, description: No viewer of it is connected.}
        clients: {type: array, description: Those that are away too., items: {type: integer}}
        last_seen: {type: [number, "null"]}

    Control:
      type: object
      required: [name, kind, label]
      properties:
        name: {type: string}
        kind: {enum: [button, download, text, number, toggle, choice, color, media, playlist, csv]}
        label: {type: string}
        key: {type: string, description: Its key in the store.}
        value: {description: "The value in force, or null. A button and a download have none."}
      additionalProperties: {description: The other options that the scene gave.}

    MediaFile:
      type: object
      required: [name, path, kind, bytes, modified]
      properties:
        name: {type: string}
        path: {type: string, description: "What a scene calls it: media:NAME."}
        kind: {enum: [picture, video, sound]}
        bytes: {type: integer}
        modified: {type: number}
        width: {type: integer}
        height: {type: integer}
        duration: {type: number}
        thumbnail_type: {type: string}
        warning: {type: string, description: Why some viewers cannot play it.}

    Status:
      type: object
      required: [now, version, hz, tick, uptime, nodes, clients, overruns, script_errors, join, history, errors]
      properties:
        now: {type: number}
        version: {type: string}
        hz: {type: integer}
        tick: {type: integer}
        uptime: {type: number}
        nodes: {type: integer}
        clients: {type: integer}
        overruns: {type: integer}
        script_errors: {type: integer}
        reloads: {type: integer}
        failed_reloads: {type: integer}
        reload_error: {type: [string, "null"], description: "Why the latest reload failed, if it did."}
        join:
          type: object
          required: [url, qr]
          properties:
            url: {type: string}
            qr: {type: [array, "null"], description: "Rows from the top; 1 is dark.", items: {type: string}}
        broker:
          type: [object, "null"]
          description: It is null without --nats.
          required: [connected, relays]
          properties:
            connected: {type: boolean}
            relays:
              type: array
              items:
                type: object
                required: [id, url, clients, uptime, silence, cpu, bytes_sent, skips, gaps]
                properties:
                  id: {type: string}
                  url: {type: string}
                  clients: {type: integer}
                  uptime: {type: number, description: Seconds since the server accepted it.}
                  silence: {type: number, description: Seconds since the server heard it.}
                  cpu: {type: number, description: Its share of a core.}
                  bytes_sent: {type: integer}
                  skips: {type: integer}
                  gaps: {type: integer, description: Times that it missed ticks.}
        history:
          type: array
          description: One entry a second, oldest first.
          items:
            type: object
            required: [time, tick_ms, tick_max_ms, bytes_sent, bytes_received, clients]
            properties:
              time: {type: number}
              tick_ms: {type: number, description: The mean.}
              tick_max_ms: {type: number}
              bytes_sent: {type: integer}
              bytes_received: {type: integer}
              clients: {type: integer}
        errors:
          type: array
          description: The latest 32, newest first. Those from one line of the script count as one.
          items:
            type: object
            required: [time, count, kind, message]
            properties:
              time: {type: number}
              id: {type: integer, description: It stays the same when the error is repeated.}
              count: {type: integer}
              kind: {enum: [script, reload]}
              message: {type: string}
