-- The sandbox's open-project rules for a submission, as a site would write them in Lua.
-- The members are read once, when the script loads, which is the fastest that Lua can do.

local CPUS, MEMORY, GPUS, PER_CPU = 8, 24000, 2, 1000

---@type table<integer, boolean>
local members = {}
for uid in io.lines("/etc/slurm/members") do
    members[tonumber(uid)] = true
end

---@param value integer?
---@param unset integer
---@return integer?
local function given(value, unset)
    return value ~= unset and value ~= 0 and value or nil
end

---@param text string?
---@return integer
local function gpus_in(text)
    local count = 0
    for item in (text or ""):gmatch("[^,]+") do
        if item:find("shard") or item:find("mps") then
            return GPUS + 1
        elseif item:find("gpu") then
            count = tonumber(item:match("[:=](%d+)$")) or 1
        end
    end
    return count
end

---@param message string
---@return integer
local function refuse(message)
    slurm.log_user("%s", message)
    return slurm.ERROR
end

---@param job table
---@return integer
function slurm_job_submit(job)
    local partition = job.partition or "batch"
    local interactive = partition:find("interactive") ~= nil
    if not interactive and not partition:find("batch") then
        return slurm.SUCCESS
    end
    if interactive and partition:find("batch") then
        return refuse("choose one partition")
    end
    local member = members[job.user_id]
    local account = member and "burro-members" or "burro-external"
    local qos = interactive and "burro-interactive" or member and "burro-member" or "burro-external"
    if interactive and not member then
        return refuse("interactive is for members")
    end
    if (job.account or account):lower() ~= account then
        return refuse("leave out --account")
    end
    local asked_qos = (job.qos or qos):lower()
    if asked_qos ~= qos and asked_qos ~= "normal" and not (member and asked_qos == "long") then
        return refuse("leave out --qos")
    end
    local shared = job.shared
    if (shared ~= slurm.NO_VAL16 and shared ~= 1) or given(job.core_spec, slurm.NO_VAL16)
        or (job.het_job_offset or slurm.NO_VAL) ~= slurm.NO_VAL or (given(job.min_nodes, slurm.NO_VAL) or 1) > 1
        or (job.req_nodes or "burro") ~= "burro" then
        return refuse("the machine is one shared node")
    end

    local tasks = given(job.num_tasks, slurm.NO_VAL) or given(job.ntasks_per_node, slurm.NO_VAL16) or 1
    local gpus = math.max(gpus_in(job.tres_per_node), gpus_in(job.tres_per_job), gpus_in(job.tres_per_task) * tasks,
        gpus_in(job.tres_per_socket) * (given(job.sockets_per_node, slurm.NO_VAL16) or 1))
    local cpus = math.max(given(job.min_cpus, slurm.NO_VAL) or 1, given(job.pn_min_cpus, slurm.NO_VAL16) or 1,
        tasks * (given(job.cpus_per_task, slurm.NO_VAL16) or 1),
        gpus * (tonumber((job.cpus_per_tres or ""):match("%d+$")) or 0))
    local per_gpu = tonumber((job.mem_per_tres or ""):match("%d+$"))
    local memory = per_gpu and per_gpu * gpus or job.min_mem_per_node or cpus * (job.min_mem_per_cpu or PER_CPU)
    if gpus > GPUS or cpus > CPUS or (memory == 0 and MEMORY or memory) > (member and MEMORY or MEMORY / 2) then
        return refuse("too large")
    end

    local limit = interactive and 480 or member and 10080 or 2880
    local minutes = given(job.time_limit, slurm.NO_VAL) or (interactive and 120 or 2880)
    if (given(job.time_min, slurm.NO_VAL) or minutes) > limit then
        return refuse("too long")
    end
    job.partition = interactive and "interactive" or member and "batch" or "batch-ext"
    job.account, job.qos, job.time_limit = account, qos, math.min(minutes, limit)
    if job.nice ~= slurm.NO_VAL then
        job.nice = math.min(job.nice, 0x80000000 + 1000000)
    end
    local factors = interactive and { 1000000000, 1090000000 } or member and { 10000000, 100000000 } or { 100000, 1000000 }
    job.site_factor = 0x80000000 + factors[gpus > 0 and 2 or 1]
    if gpus > 0 and not member and job.requeue == slurm.NO_VAL16 then
        job.requeue = 1
    end
    return slurm.SUCCESS
end

---@return integer
function slurm_job_modify()
    return slurm.SUCCESS
end
