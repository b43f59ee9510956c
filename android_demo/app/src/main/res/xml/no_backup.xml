<?xml version="1.0" encoding="utf-8"?>
<!-- From Android 12, allowBackup="false" no longer stops a transfer to a new phone. -->
<data-extraction-rules>
    <cloud-backup>
        <exclude domain="root" />
    </cloud-backup>
    <device-transfer>
        <exclude domain="root" />
    </device-transfer>
</data-extraction-rules>
