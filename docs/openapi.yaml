openapi: 3.1.0
info:
  title: allot serve
  version: "1"
  description: >-
    Grants of cores and bandwidth from one pool, or from several sites. Durations are in seconds, and instants in Unix
    seconds. serving.md explains leases, restarts and limits.
servers:
  - url: http://127.0.0.1:8080
security: [{}, {bearer: []}]

paths:
  /v1/jobs:
    get:
      operationId: listJobs
      summary: List jobs in the order of submission, without their plans
      parameters:
        - name: state
          in: query
          description: By default all.
          explode: false
          schema: {type: array, items: {$ref: "#/components/schemas/State"}}
        - name: limit
          in: query
          schema: {type: integer, minimum: 1, maximum: 1000, default: 100}
        - name: after
          in: query
          description: The next of the page before.
          schema: {type: string}
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                type: object
                required: [jobs]
                properties:
                  jobs: {type: array, items: {$ref: "#/components/schemas/Job"}}
                  next: {type: string, description: Is left out of the last page.}
        "400": {$ref: "#/components/responses/Error"}
        "401": {$ref: "#/components/responses/Error"}
        "403": {$ref: "#/components/responses/Error"}
        "500": {$ref: "#/components/responses/Failure"}
        "503": {$ref: "#/components/responses/TryLater"}
    post:
      operationId: submitJob
      summary: Queue a job
      parameters:
        - name: Idempotency-Key
          in: header
          description: A request with the key and the body of a remembered job returns that job, even at a full queue. With another body it gets 422.
          schema: {type: string, minLength: 1, maxLength: 255, pattern: "^[ -~]+$"}
      requestBody:
        required: true
        description: Up to 1 MiB.
        content:
          application/json:
            schema:
              oneOf:
                - type: object
                  required: [graph]
                  additionalProperties: false
                  properties:
                    graph:
                      oneOf:
                        - {type: string, minLength: 1, description: The name of a graph of the library.}
                        - $ref: "#/components/schemas/Graph"
                    device_speed:
                      type: number
                      exclusiveMinimum: 0
                      description: By default platform.device_speed. The job gets the nearest of users.device_speed.
                    link_factors:
                      type: object
                      additionalProperties: {type: number, exclusiveMinimum: 0}
                      description: By site, and 1 for a site that is left out. The job gets the nearest of the scenario's.
                    deadline:
                      type: number
                      exclusiveMinimum: 0
                      description: The longest response that is in time, in place of the graph's or the scenario's.
                    confirm_ready:
                      type: boolean
                      description: After a lead time, the grant waits until the client posts to /ready.
                - $ref: "#/components/schemas/Graph"
            example: {graph: random-00}
      responses:
        "200": {$ref: "#/components/responses/Job", description: The job that this key made earlier.}
        "201": {$ref: "#/components/responses/Job", description: "A new job, which is queued, granted or local."}
        "400": {$ref: "#/components/responses/Error"}
        "401": {$ref: "#/components/responses/Error"}
        "403": {$ref: "#/components/responses/Error"}
        "408": {$ref: "#/components/responses/Error"}
        "413": {$ref: "#/components/responses/Error"}
        "422": {$ref: "#/components/responses/Error"}
        "429": {$ref: "#/components/responses/TryLater"}
        "500": {$ref: "#/components/responses/Failure"}
        "503": {$ref: "#/components/responses/TryLater"}

  /v1/jobs/{id}:
    parameters:
      - $ref: "#/components/parameters/Id"
    get:
      operationId: getJob
      summary: Read a job, or wait for it to change
      description: Returns when the job's version is above after_version, the job has ended, or the wait is over.
      parameters:
        - name: after_version
          in: query
          description: By default the job's present version.
          schema: {type: integer, minimum: 0}
        - name: wait
          in: query
          description: Up to 60s. By default 30s with after_version, and 0s without.
          schema: {type: string, examples: [30s, 500ms]}
      responses:
        "200": {$ref: "#/components/responses/Job"}
        "400": {$ref: "#/components/responses/Error"}
        "401": {$ref: "#/components/responses/Error"}
        "403": {$ref: "#/components/responses/Error"}
        "404": {$ref: "#/components/responses/Error"}
        "429": {$ref: "#/components/responses/TryLater"}
        "500": {$ref: "#/components/responses/Failure"}
        "503": {$ref: "#/components/responses/TryLater"}
    delete:
      operationId: endJob
      summary: Release a granted job, or cancel a queued one
      description: A job that has ended is returned as it is.
      responses:
        "200": {$ref: "#/components/responses/Job"}
        "401": {$ref: "#/components/responses/Error"}
        "403": {$ref: "#/components/responses/Error"}
        "404": {$ref: "#/components/responses/Error"}
        "500": {$ref: "#/components/responses/Failure"}
        "503": {$ref: "#/components/responses/TryLater"}

  /v1/jobs/{id}/renew:
    parameters:
      - $ref: "#/components/parameters/Id"
    post:
      operationId: renewJob
      summary: Give a job a whole lease from now
      responses:
        "200": {$ref: "#/components/responses/Job"}
        "401": {$ref: "#/components/responses/Error"}
        "403": {$ref: "#/components/responses/Error"}
        "404": {$ref: "#/components/responses/Error"}
        "409": {$ref: "#/components/responses/Error", description: The job has ended.}
        "500": {$ref: "#/components/responses/Failure"}
        "503": {$ref: "#/components/responses/TryLater"}

  /v1/jobs/{id}/ready:
    parameters:
      - $ref: "#/components/parameters/Id"
    post:
      operationId: readyJob
      summary: Say when the client is ready for its grant
      description: Only a notice for now confirms under confirm_ready; a later one just moves the booking. A granted job is returned as it is.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                in: {type: number, minimum: 0, maximum: 1000000000, default: 0, description: Seconds from now.}
      responses:
        "200": {$ref: "#/components/responses/Job"}
        "400": {$ref: "#/components/responses/Error"}
        "401": {$ref: "#/components/responses/Error"}
        "403": {$ref: "#/components/responses/Error"}
        "404": {$ref: "#/components/responses/Error"}
        "408": {$ref: "#/components/responses/Error"}
        "409": {$ref: "#/components/responses/Error", description: "The job has ended, or has no booking."}
        "413": {$ref: "#/components/responses/Error"}
        "500": {$ref: "#/components/responses/Failure"}
        "503": {$ref: "#/components/responses/TryLater"}

  /v1/statistics:
    get:
      operationId: getStatistics
      summary: The pool, the sites, the queue and the running jobs
      responses:
        "200":
          description: The state now.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Statistics"}
        "401": {$ref: "#/components/responses/Error"}
        "403": {$ref: "#/components/responses/Error"}
        "500": {$ref: "#/components/responses/Failure"}
        "503": {$ref: "#/components/responses/TryLater"}

  /metrics:
    get:
      operationId: getMetrics
      summary: Metrics for Prometheus
      description: >-
        Histograms: allot_decision_seconds, allot_commit_seconds and allot_wait_seconds. Counters: allot_jobs_total{state},
        allot_errors_total{code}, allot_reloads_total{part,result}, allot_unlogged_arrivals_total and
        allot_unlogged_outcomes_total. Gauges: allot_free_cores, allot_free_bandwidth, allot_queued_jobs and
        allot_running_jobs. When deciding on arrival there are also, by site, allot_site_free_cores,
        allot_site_free_bandwidth, allot_site_queued_jobs, allot_site_running_jobs and allot_site_wait_seconds.
      responses:
        "200":
          description: The text format of Prometheus.
          content:
            text/plain:
              schema: {type: string}
        "401": {$ref: "#/components/responses/Error"}
        "403": {$ref: "#/components/responses/Error"}
        "500":
          description: The metrics could not be gathered.
          content:
            text/plain:
              schema: {type: string}

  /healthz:
    get:
      operationId: getHealth
      summary: Whether the server takes new jobs
      security: []
      responses:
        "200":
          description: It does.
          content:
            application/json:
              schema:
                type: object
                required: [status]
                properties:
                  status: {type: string, enum: [ok]}
        "500": {$ref: "#/components/responses/Failure"}
        "503": {$ref: "#/components/responses/TryLater"}

components:
  securitySchemes:
    bearer: {type: http, scheme: bearer, description: Needed if the server was given a token.}

  parameters:
    Id: {name: id, in: path, required: true, schema: {type: string}}

  responses:
    Job:
      description: The job.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Job"}
    Error:
      description: The request was refused.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Error"}
    Failure:
      description: The server has met a fault of its own. The code is internal.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Error"}
    TryLater:
      description: The same request may succeed later.
      headers:
        Retry-After: {description: Seconds to wait., schema: {type: integer}}
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Error"}

  schemas:
    Graph:
      type: object
      description: It has no cycle, and may run for up to 1e9 s on the smallest grant. Past a limit the answer is 422.
      required: [tasks]
      additionalProperties: false
      properties:
        name: {type: string, maxLength: 255, description: Up to 255 bytes of UTF-8.}
        weight: {type: number, exclusiveMinimum: 0, description: "How often users of a library draw the graph, so it has no effect here."}
        deadline: {type: number, minimum: 0, description: "The longest response that is in time, when deciding on arrival; 0 for the scenario's."}
        tasks:
          type: array
          minItems: 1
          maxItems: 1000
          items:
            type: object
            required: [id, work]
            additionalProperties: false
            properties:
              id: {type: string, minLength: 1, description: No two tasks have the same.}
              work: {type: number, minimum: 0}
              pin: {type: string, enum: [device, edge], description: A job with a task that is pinned to the edge is never local.}
              input: {type: number, minimum: 0}
              output: {type: number, minimum: 0}
        edges:
          type: array
          maxItems: 10000
          items:
            type: object
            required: [from, to]
            additionalProperties: false
            properties:
              from: {type: string, minLength: 1}
              to: {type: string, minLength: 1}
              data: {type: number, minimum: 0}

    State: {type: string, enum: [queued, granted, released, cancelled, expired, local]}

    Job:
      type: object
      description: >-
        When deciding on arrival, a job has its site, grant, plan and expected start from the first answer on.
        A local job has only its plan.
      required: [id, state, version, graph, submitted_at]
      properties:
        id: {type: string}
        state: {$ref: "#/components/schemas/State"}
        version: {type: integer, description: "From 1; rises with each new state, ready_at or expected_start, and each renewal of a grant."}
        reason: {type: string, description: Why the server itself ended the job.}
        graph: {type: string, description: The graph's name.}
        site: {type: string}
        cores: {type: integer, description: "When deciding at the head, from the grant on."}
        bandwidth: {type: integer, description: "In units; likewise."}
        device_speed: {type: number, description: The one that the plan is for.}
        link_factor: {type: number, description: "The one that the plan is for, to the job's site."}
        deadline: {type: number, description: A response time.}
        submitted_at: {type: number}
        ready_at: {type: number, description: "When the lead time ends, by the plan or by the client's word."}
        expected_start: {type: number, description: "When the grant is booked to start; once granted, when it did. In the past while it waits for a late client, and an estimate past queue.depth."}
        granted_at: {type: number}
        ended_at: {type: number}
        lease: {$ref: "#/components/schemas/Lease", description: While the job is granted.}
        plan: {$ref: "#/components/schemas/Plan", description: "While the job is booked or granted, or if it is local."}

    Lease:
      type: object
      description: By default it lasts twice the planned hold time, plus 60 s.
      required: [expires_at, expires_in]
      properties:
        expires_at: {type: number}
        expires_in: {type: number}

    Plan:
      type: object
      description: >-
        Its times count from the grant. With a lead time they count from the submission, and the
        wait for the grant delays what comes after the lead time.
      required: [run_time, hold_time, energy, cost, tasks, transfers]
      properties:
        lead_time: {type: number, description: "How long the client runs before it needs the grant, under the hold use."}
        run_time: {type: number}
        hold_time: {type: number}
        energy: {type: number}
        cost: {type: number}
        tasks:
          type: array
          items:
            type: object
            required: [id, place, core, start, end, critical]
            properties:
              id: {type: string}
              place: {type: string, enum: [device, edge]}
              core: {type: integer, description: "From 0, among the device's or the granted cores."}
              start: {type: number}
              end: {type: number}
              critical: {type: boolean}
        transfers:
          type: array
          items:
            type: object
            required: [from, to, direction, start, end, critical]
            properties:
              from: {type: [string, "null"], description: "A task, or null for an input."}
              to: {type: [string, "null"], description: "A task, or null for an output."}
              direction: {type: string, enum: [up, down]}
              start: {type: number}
              end: {type: number}
              critical: {type: boolean}

    Statistics:
      type: object
      required: [cores, bandwidth, free_cores, free_bandwidth, queued, jobs]
      properties:
        cores: {type: integer, description: "Of all sites together, as are the next four."}
        bandwidth: {type: integer}
        free_cores: {type: integer}
        free_bandwidth: {type: integer}
        queued: {type: integer}
        sites:
          type: array
          description: When deciding on arrival.
          items:
            type: object
            required: [name, cores, bandwidth, free_cores, free_bandwidth, queued, running]
            properties:
              name: {type: string}
              cores: {type: integer}
              bandwidth: {type: integer}
              free_cores: {type: integer}
              free_bandwidth: {type: integer}
              queued: {type: integer}
              running: {type: integer}
        jobs:
          type: array
          description: The granted jobs, soonest back first by their plans.
          items:
            type: object
            required: [id, graph, cores, bandwidth, held_for, hold_time, lease]
            properties:
              id: {type: string}
              graph: {type: string}
              site: {type: string, description: When deciding on arrival.}
              cores: {type: integer}
              bandwidth: {type: integer}
              held_for: {type: number, description: The time since the grant.}
              hold_time: {type: number, description: As planned.}
              lease: {$ref: "#/components/schemas/Lease"}

    Error:
      type: object
      required: [error, code]
      properties:
        error: {type: string, description: "The cause, for people."}
        code:
          type: string
          enum: [bad_graph, bad_request, body_too_large, draining, forbidden, graph_too_large, internal, job_ended,
            key_reused, no_such_graph, no_such_job, no_such_route, no_such_site, not_booked, planner_busy,
            queue_full, store_failed, too_many_waits, too_slow, unauthorized, wrong_method]
