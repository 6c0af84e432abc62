//! Schedules in which secrets leak into the pages, and an owner purges them.

use ctx_pages::purge::{self, Purge, Secret};
use ctx_sync::Remote;

use super::chaos::secret;
use super::link::Host;
use super::server::InMemory;
use super::world::World;

/// Besides the usual checks: no machine keeps a purged secret. The remote panics if it is sent one.
pub fn run(world: &mut World<InMemory>) -> Result<usize, String> {
    world.chaos.leak.set(Some(0));
    world.run_with(|world| {
        if let Some(number) = world.chaos.leak.get().filter(|_| world.chaos.below(15) == 0) {
            world.chaos.tell(format!("{} is purged", secret(number)));
            world.host.purge(Purge::new(number.to_string(), &Secret::new(&secret(number)).unwrap()));
            world.chaos.leak.set(Some(number + 1));
        }
    })?;
    let remote: Box<dyn Remote> = world.host.connect(0, &world.chaos);
    let purges = remote.purges("").unwrap();
    for (who, disk) in world.disks.iter().enumerate() {
        let kept = format!("{:?} {:?}", disk.borrow().files, disk.borrow().records);
        if purge::find(&purges, &kept).is_some() {
            return Err(format!("{who} still has a purged secret: {kept}"));
        }
    }
    Ok(purges.len())
}
